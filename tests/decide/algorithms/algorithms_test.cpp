#include "advisor/decide/algorithms/algorithms.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "advisor/decide/algorithms/hints.hpp"
#include "advisor/decide/algorithms/timing_plan.hpp"
#include "steps.hpp"
#include "tests/support/errors.hpp"

namespace sadvise {
namespace {

using ::testing::AllOf;
using ::testing::AnyOf;
using ::testing::Contains;
using ::testing::ContainsRegex;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

using testing::first_nodes;
using testing::mebibyte;
using testing::one_switch;
using testing::probed_lab;

const Hint* hint_for(const std::vector<Hint>& hints, Collective collective) {
  const auto found = std::ranges::find(hints, collective, &Hint::collective);
  return found == hints.end() ? nullptr : &*found;
}

TEST(Algorithms, ClearCasesNeedNoTimings) {
  const auto choose = [](Collective collective, Level level) {
    return choose_algorithms(probed_lab(), first_nodes(8), {},
                             {.level = level, .collective = collective, .bytes = mebibyte})
        .front();
  };
  EXPECT_THAT(choose(Collective::allgather, Level::exact).algorithm, AnyOf("ring", "neighbor"));
  const AlgorithmChoice bcast = choose(Collective::bcast, Level::exact);
  EXPECT_THAT(bcast.algorithm, AnyOf("pipeline", "round_optimal"));
  EXPECT_GT(bcast.segment_bytes, 0);
  EXPECT_EQ(bcast.default_is, "basic_linear");
  EXPECT_NEAR(bcast.default_seconds.value, 7 * mebibyte / 25e6, 0.01);
  EXPECT_EQ(bcast.runners_up.size(), 7);
}

TEST(Algorithms, OnlyNarrowsTheFieldAndTheDefaultStaysInIt) {
  AlgorithmQuery query{"openmpi-4.1", Level::fast, Collective::allreduce, mebibyte, {"recursive_doubling"}};
  const AlgorithmChoice choice = choose_algorithms(probed_lab(), first_nodes(8), {}, query).front();
  EXPECT_EQ(choice.algorithm, "default");
  EXPECT_EQ(choice.reason.code, ReasonCode::default_is_best);
  query.only = {"rnig"};
  EXPECT_THAT(testing::error_of([&] { choose_algorithms(probed_lab(), first_nodes(8), {}, query); }),
              HasSubstr("no allreduce algorithm 'rnig', only default, basic_linear"));
}

/// A machine on which the default allreduce takes 100 us and 1 ns a byte, and `ring` a given part of that.
std::vector<Timing> allreduce_timings(double ring_part, const LibraryName& library = "openmpi-4.1") {
  std::vector<Timing> timings;
  for (const std::uint32_t nodes : {8, 32}) {
    for (const std::uint64_t bytes : {mebibyte / 16, mebibyte, 16 * mebibyte}) {
      const double seconds = 100e-6 + 1e-9 * bytes;
      timings.push_back({library, Collective::allreduce, "default", nodes, 1, bytes, seconds});
      timings.push_back({library, Collective::allreduce, "ring", nodes, 1, bytes, ring_part * seconds});
    }
  }
  return timings;
}

AlgorithmChoice allreduce_choice(const std::vector<Timing>& timings, std::size_t nodes, std::uint64_t bytes) {
  const Network network = one_switch();
  return choose_algorithms(network, first_nodes(nodes), Calibration(network, timings),
                           {"openmpi-4.1", Level::fast, Collective::allreduce, bytes, {"ring"}})
      .front();
}

TEST(Calibration, CarriesOverToSizesAndNodeCountsBetween) {
  const AlgorithmChoice choice = allreduce_choice(allreduce_timings(0.5), 16, 4 * mebibyte);
  EXPECT_EQ(choice.algorithm, "ring");
  EXPECT_NEAR(choice.default_seconds.value / (100e-6 + 4e-9 * mebibyte), 1, 0.1);
  EXPECT_NEAR(choice.predicted_seconds.value / choice.default_seconds.value, 0.5, 0.05);
  EXPECT_EQ(allreduce_choice({}, 16, 4 * mebibyte).algorithm, "default");
}

TEST(Calibration, ASmallGainCountsOnlyNearItsTimings) {
  EXPECT_EQ(allreduce_choice(allreduce_timings(0.88), 32, mebibyte).algorithm, "ring");
  const AlgorithmChoice far = allreduce_choice(allreduce_timings(0.88), 64, 1024 * mebibyte);
  EXPECT_EQ(far.algorithm, "default");
}

TEST(Calibration, TimingsBelongToOneLibrary) {
  EXPECT_EQ(allreduce_choice(allreduce_timings(0.5, "openmpi-5.0"), 8, mebibyte).algorithm, "default");
}

TEST(Calibration, ASlowDefaultAloneSaysNothingOfItsRivals) {
  std::vector<Timing> timings = allreduce_timings(1);
  std::erase_if(timings, [](const Timing& timing) { return timing.algorithm != "default"; });
  EXPECT_EQ(allreduce_choice(timings, 8, mebibyte).algorithm, "default");
}

TEST(Calibration, OneDisturbedRepeatIsOutvoted) {
  std::vector<Timing> timings = allreduce_timings(1);
  for (const double seconds : {1.15e-3, 1.0})
    timings.push_back({"openmpi-4.1", Collective::allreduce, "default", 8, 1, mebibyte, seconds});
  EXPECT_NEAR(allreduce_choice(timings, 8, mebibyte).default_seconds.value, 1.15e-3, 0.05e-3);
}

TEST(Calibration, TimingsOverruleTheModel) {
  const Network network = probed_lab();
  std::vector<Timing> timings;
  for (const char* name : {"default", "ring", "neighbor"})
    timings.push_back({"openmpi-4.1", Collective::allgather, name, 8, 1, mebibyte, 0.08});
  const Hints hints =
      choose_hints(network, first_nodes(8), Calibration(network, timings), {Level::fast, {"openmpi-4.1"}});
  const Hint* const hint = hint_for(hints.algorithms, Collective::allgather);
  EXPECT_TRUE(hint == nullptr ||
              std::prev(std::ranges::upper_bound(hint->rules, mebibyte, {}, &Rule::min_bytes))->algorithm ==
                  "default");
}

TEST(Calibration, ASlowNodeOfTheProbeIsNotBlamedOnTheAlgorithm) {
  Network network = probed_lab();
  testing::set_uplink_rate(network, "n12", 25.0 / 4);
  const std::vector<Timing> timings{
      {"openmpi-4.1", Collective::allgather, "default", 2, 1, 2000000, 0.16, 0, {"n11", "n12"}}};
  const auto choices = choose_algorithms(network, first_nodes(2), Calibration(network, timings),
                                         {.collective = Collective::allgather, .bytes = 2000000});
  EXPECT_NEAR(choices.front().default_seconds.value, 0.04, 0.002);
}

TEST(Calibration, LeavesOutWhatItCannotPrice) {
  const std::vector<Timing> timings{{"openmpi-4.1", Collective::bcast, "default", 4, 1, 64, 1e-5},
                                    {"openmpi-4.1", Collective::bcast, "default", 65, 1, 64, 1e-5},
                                    {"openmpi-4.1", Collective::bcast, "default", 4, 1, 128, 0},
                                    {"openmpi-4.1", Collective::bcast, "unheard_of", 4, 1, 64, 1e-5},
                                    {"mpich-4.0", Collective::bcast, "smp", 4, 1, 64, 1e-5}};
  EXPECT_EQ(Calibration(one_switch(), timings).size(), 1);
}

/// Timings in which each algorithm has a speed drawn at random.
Calibration random_calibration(const Network& network, const LibraryName& library, std::uint32_t nodes,
                               std::mt19937& random) {
  std::vector<Timing> timings;
  for (const Algorithm& algorithm : mpi_library(library).algorithms()) {
    const double speed = 1 + random() % 30;
    for (const std::uint64_t bytes : {mebibyte / 1024, mebibyte})
      timings.push_back({library, algorithm.collective, std::string(algorithm.name), nodes, 1, bytes,
                         1e-6 * bytes / speed});
  }
  return {network, timings};
}

/// All that a request gets on 2 to 12 nodes under such timings, as lines for people.
std::vector<std::string> hints_under_random_timings(const HintRequest& request) {
  std::mt19937 random(1);
  const Network network = probed_lab();
  std::vector<std::string> lines;
  for (std::uint32_t nodes = 2; nodes <= 12; ++nodes) {
    const Hints hints =
        choose_hints(network, first_nodes(nodes),
                     random_calibration(network, request.libraries.front(), nodes, random), request);
    for (const Hint& hint : hints.algorithms) lines.push_back(hint.summary);
  }
  return lines;
}

TEST(Hints, NoTimingTalksExactIntoALibraryHint) {
  for (const char* const library : {"openmpi-4.1", "openmpi-5.0", "mpich-4.0", "mpich-5.0"}) {
    EXPECT_THAT(
        hints_under_random_timings({.level = Level::exact, .libraries = {library}, .preloaded = true}),
        IsEmpty());
    EXPECT_GT(hints_under_random_timings({Level::fast, {library}}).size(), 5);
  }
}

TEST(Hints, NeverSelectAnAlgorithmThatIsKnownToFail) {
  EXPECT_THAT(hints_under_random_timings({Level::fast, {"openmpi-5.0"}}),
              Each(Not(ContainsRegex("two_proc|modified_bruck|sparbit"))));
  EXPECT_THAT(hints_under_random_timings({Level::fast, {"mpich-4.0"}}),
              Each(Not(HasSubstr("bcast: scatter_"))));
}

TEST(Hints, AGuessedLibraryGetsOnlyValuesThatEveryReleaseKnows) {
  const auto is_recent = ContainsRegex("knomial|scatter_allgather|rabenseifner|butterfly|linear_nb");
  HintRequest request{Level::fast, {"openmpi-4.1"}};
  EXPECT_THAT(hints_under_random_timings(request), Contains(is_recent));
  request.is_library_guessed = true;
  EXPECT_THAT(hints_under_random_timings(request), AllOf(Not(IsEmpty()), Each(Not(is_recent))));
  request.libraries = {"mpich-5.0"};
  EXPECT_THAT(hints_under_random_timings(request), IsEmpty());
}

TEST(Hints, RangesLeaveEmptyAndHugeMessagesToTheLibrary) {
  const Hints hints = choose_hints(probed_lab(), first_nodes(8), {}, {Level::fast, {"openmpi-4.1"}});
  const Hint* hint = hint_for(hints.algorithms, Collective::allgather);
  ASSERT_NE(hint, nullptr);
  EXPECT_EQ(hint->rules.front(), (Rule{0, "default"}));
  EXPECT_EQ(hint->rules.back(), (Rule{2048 * mebibyte, "default"}));
  EXPECT_THAT(hint_for(hints.algorithms, Collective::bcast)->summary,
              HasSubstr("pipeline in 8 KiB segments from "));
}

TEST(Hints, OneAlgorithmForAllSizesMustNotRuinSmallMessages) {
  const auto is_hinted_under = [](const LibraryName& library) {
    const Network network = one_switch();
    std::vector<Timing> timings;
    for (const auto& [name, small, large] :
         {std::tuple("default", 15e-6, 400e-6), std::tuple("ring", 130e-6, 200e-6)}) {
      timings.push_back({library, Collective::allgather, name, 64, 1, 512, small});
      timings.push_back({library, Collective::allgather, name, 64, 1, mebibyte / 4, large});
    }
    const Hints hints =
        choose_hints(network, first_nodes(64), Calibration(network, timings), {Level::fast, {library}});
    const Hint* const hint = hint_for(hints.algorithms, Collective::allgather);
    return hint != nullptr && hint->summary.find("ring") != std::string::npos;
  };
  EXPECT_FALSE(is_hinted_under("mpich-4.0"));
  EXPECT_TRUE(is_hinted_under("openmpi-4.1"));
}

TEST(Hints, SayWhyThereAreNone) {
  const auto code = [](const Network& network, const Placement& placement, const HintRequest& request) {
    const Hints hints = choose_hints(network, placement, {}, request);
    EXPECT_TRUE(hints.empty());
    return name_of(hints.reason.code);
  };
  EXPECT_EQ(code(probed_lab(), first_nodes(8), {Level::fast, {}}), "unknown_library");
  EXPECT_EQ(code(probed_lab(), first_nodes(1, 8), {Level::fast, {"openmpi-4.1"}}), "one_node");
  EXPECT_EQ(code(probed_lab(), first_nodes(8), {Level::fast, {"openmpi-4.1"}, false}), "no_rules_file");
  EXPECT_EQ(code(one_switch(), first_nodes(64, 257), {Level::fast, {"openmpi-4.1"}}), "too_many_ranks");
  EXPECT_EQ(code(one_switch(), first_nodes(2), {Level::fast, {"mpich-4.0"}}), "default_is_good");
  EXPECT_EQ(code(probed_lab(), first_nodes(8), {Level::exact, {"openmpi-4.1"}}), "level_exact");
  const Profile broadcasts{.collectives = {{Collective::bcast, true, 100, mebibyte, 1}}};
  EXPECT_EQ(code(probed_lab(), first_nodes(3, 4),
                 {.level = Level::fast, .libraries = {"openmpi-5.0"}, .profile = &broadcasts}),
            "han");
}

TEST(Hints, AHiddenLibraryGetsOnlyWhatSuitsEachVersion) {
  const auto hints_bcast = [](std::size_t tasks_per_node, const std::vector<LibraryName>& libraries) {
    const Hints hints = choose_hints(probed_lab(), first_nodes(8 / tasks_per_node, tasks_per_node), {},
                                     {Level::fast, libraries});
    return hint_for(hints.algorithms, Collective::bcast) != nullptr;
  };
  EXPECT_TRUE(hints_bcast(1, {"openmpi-4.1", "openmpi-5.0"}));
  EXPECT_TRUE(hints_bcast(2, {"openmpi-4.1"}));
  EXPECT_FALSE(hints_bcast(2, {"openmpi-4.1", "openmpi-5.0"}));
}

TEST(Hints, MpichNeedsNoFileAndGetsOneAlgorithm) {
  const Hints hints =
      choose_hints(probed_lab(), first_nodes(7), {}, {Level::fast, {"openmpi-4.1", "mpich-5.0"}, false});
  EXPECT_THAT(hints.algorithms, Each(::testing::Field(&Hint::library, "mpich-5.0")));
  const Hint* hint = hint_for(hints.algorithms, Collective::bcast);
  ASSERT_NE(hint, nullptr);
  EXPECT_THAT(hint->rules, ElementsAre(Rule{0, "scatter_ring_allgather"}));
}

TEST(TimingPlan, KeepsItsBudgetAndMovesOnToWhatIsStillUnsure) {
  const Network network = probed_lab();
  const TimingBudget budget{.seconds = 10};
  const std::vector<Timing> first = plan_timings(network, first_nodes(8), {}, "openmpi-4.1", budget);
  double seconds = 0;
  for (const Timing& each : first) seconds += budget.calls_per_case * each.seconds + budget.seconds_per_case;
  EXPECT_GT(seconds, budget.seconds / 4);
  EXPECT_LE(seconds, budget.seconds + 1e-9);
  std::set<std::pair<Collective, std::uint64_t>> sizes;
  for (std::size_t index = 0; index < first.size(); ++index) {
    const Timing& each = first[index];
    EXPECT_TRUE(sizes.insert({each.collective, each.bytes}).second)
        << "the preload could not tell two cases apart";
    // A rival follows the default, or another rival, of the same contest.
    EXPECT_TRUE(each.algorithm == default_algorithm ||
                (index > 0 && first[index - 1].collective == each.collective &&
                 each.bytes - first[index - 1].bytes <= 64));
  }
  for (const Timing& next :
       plan_timings(network, first_nodes(8), Calibration(network, first), "openmpi-4.1", budget)) {
    EXPECT_TRUE(std::ranges::none_of(first, [&](Timing done) {
      done.seconds = next.seconds;
      return done == next;
    }));
  }
}

}  // namespace
}  // namespace sadvise
