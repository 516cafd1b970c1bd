#include "advisor/decide/algorithms/call_rules.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "advisor/decide/algorithms/addition_order.hpp"
#include "advisor/decide/algorithms/algorithms.hpp"
#include "advisor/decide/algorithms/hints.hpp"
#include "steps.hpp"

namespace sadvise {
namespace {

using testing::first_nodes;
using testing::mebibyte;
using testing::one_switch;
using testing::probed_lab;

std::vector<CallRule> rules_for(const Network& network, const Placement& placement,
                                const LibraryName& library, Level level,
                                const std::vector<Timing>& timings = {}) {
  const Hints hints = choose_hints(network, placement, Calibration(network, timings),
                                   {.level = level, .libraries = {library}, .preloaded = true});
  return hints.call_tables.empty() ? std::vector<CallRule>{} : hints.call_tables.front().rules;
}

/// As the preload looks it up. One without candidates if there is none.
CallRule rule_met(const std::vector<CallRule>& rules, Collective collective, Operands operands,
                  std::uint64_t nodes, std::uint64_t ranks_per_node, std::uint64_t bytes) {
  const auto found = std::ranges::find_if(rules, [&](const CallRule& rule) {
    return rule.collective == collective && rule.operands == operands && rule.nodes.contains(nodes) &&
           rule.ranks_per_node.contains(ranks_per_node) && rule.bytes.contains(bytes);
  });
  return found != rules.end() ? *found : CallRule{};
}

/// Each of the preload's algorithms, and the default, has a speed drawn at random.
std::vector<Timing> timings_at_random(const LibraryName& library, std::uint32_t nodes,
                                      std::uint32_t tasks_per_node, std::mt19937& random) {
  std::vector<Timing> timings;
  const auto add = [&](Collective collective, std::string_view name) {
    const double speed = 1 + random() % 30;
    for (const std::uint64_t bytes : {mebibyte / 256, mebibyte})
      timings.push_back(
          {library, collective, std::string(name), nodes, tasks_per_node, bytes, 1e-6 * bytes / speed});
  };
  for (const PreloadAlgorithm& algorithm : preload_algorithms()) add(algorithm.collective, algorithm.name);
  for (const Collective collective : all_collectives) add(collective, default_algorithm);
  return timings;
}

void expect_runnable(const CallRule& rule) {
  ASSERT_GT(rule.candidate_count, 0);
  for (const CallCandidate& candidate : std::span(rule.candidates).first(rule.candidate_count)) {
    const OwnSchedule* const own = find_own_schedule(rule.collective, candidate.method);
    ASSERT_NE(own, nullptr);
    EXPECT_LE(rule.bytes.max, own->max_bytes);
    EXPECT_TRUE((own->segments || candidate.segment_bytes == 0) && (own->runs_by_node || !candidate.by_node));
  }
  EXPECT_GE(rule.bytes.min, rule.collective == Collective::bcast ? 16384 : 1);
}

void expect_same_bits(const CallRule& rule, const LibraryName& library) {
  EXPECT_NE(rule.use, RuleUse::always);
  if (rule.operands != Operands::floats) return;
  EXPECT_EQ(rule.collective, Collective::allreduce);
  EXPECT_TRUE(mpi_library(library).is_default_known());
  EXPECT_TRUE(library == "openmpi-4.1" || rule.ranks_per_node.max == 1);
  for (const CallCandidate& candidate : std::span(rule.candidates).first(rule.candidate_count))
    EXPECT_THAT(candidate_name(candidate), ::testing::AnyOf("recursive_doubling", "rabenseifner"));
}

TEST(CallRules, NoTimingTalksExactIntoAnotherRoundingOrARuleThatCannotRun) {
  std::mt19937 random(1);
  const Network network = probed_lab();
  std::size_t float_rules = 0;
  for (const auto& library : mpi_libraries()) {
    for (const auto& [nodes, tasks] : {std::pair(8U, 1U), std::pair(7U, 1U), std::pair(3U, 4U)}) {
      for (const CallRule& rule : rules_for(network, first_nodes(nodes, tasks), library->name(), Level::exact,
                                            timings_at_random(library->name(), nodes, tasks, random))) {
        expect_runnable(rule);
        expect_same_bits(rule, library->name());
        float_rules += rule.operands == Operands::floats ? 1 : 0;
      }
    }
  }
  EXPECT_GT(float_rules, 0);
}

TEST(CallRules, IntegersTakeAnyOrderAndFloatsOnlyAtFast) {
  const auto use_for = [](Operands operands, Level level) {
    const CallRule rule = rule_met(rules_for(probed_lab(), first_nodes(8), "openmpi-4.1", level),
                                   Collective::reduce, operands, 8, 1, mebibyte);
    return rule.candidate_count == 0 ? "library" : name_of(rule.use);
  };
  EXPECT_EQ(use_for(Operands::integers, Level::exact), "until_refuted");
  EXPECT_EQ(use_for(Operands::floats, Level::exact), "library");
  EXPECT_EQ(use_for(Operands::floats, Level::fast), "always");
}

TEST(CallRules, OtherCommunicatorsMustConfirmTheirs) {
  const auto rules = rules_for(probed_lab(), first_nodes(12, 4), "openmpi-5.0", Level::fast);
  const auto bcast_on = [&](std::uint64_t nodes, std::uint64_t ranks_per_node) {
    return rule_met(rules, Collective::bcast, Operands::data, nodes, ranks_per_node, 8 * mebibyte);
  };
  EXPECT_EQ(bcast_on(12, 4).use, RuleUse::until_refuted);
  for (const CallRule& rule :
       {bcast_on(12, 1), bcast_on(12, 2), bcast_on(12, 3), bcast_on(6, 2), bcast_on(4, 1)}) {
    EXPECT_EQ(rule.use, RuleUse::if_confirmed);
    EXPECT_GT(rule.candidate_count, 0);
  }
  EXPECT_EQ(bcast_on(1, 2).candidate_count, 0);
}

/// What some jobs timed of a 1 MiB broadcast on 8 nodes, each behind a wait of its own for late ranks.
std::vector<Timing> job_timings(const LibraryName& library, double default_seconds, double own_seconds) {
  std::vector<Timing> timings;
  for (const auto& [first_node, wait] : {std::pair(1, 1.0), std::pair(5, 1.8)}) {
    Timing timing{library, Collective::bcast, "default", 8, 1, mebibyte, wait * default_seconds};
    for (int node = first_node; node < first_node + 8; ++node)
      timing.node_names.push_back("n" + std::to_string(node));
    timing.is_from_job = true;
    timings.push_back(timing);
    timing.seconds = wait * own_seconds;
    timing.segment_bytes = 8192;
    for (const char* const name : {"sadvise_pipeline", "sadvise_round_optimal_by_node"}) {
      timing.algorithm = name;
      timings.push_back(timing);
    }
  }
  return timings;
}

CallRule lab_bcast(const LibraryName& library, const std::vector<Timing>& timings) {
  return rule_met(rules_for(probed_lab(), first_nodes(8), library, Level::exact, timings), Collective::bcast,
                  Operands::data, 8, 1, mebibyte);
}

TEST(CallRules, AnUnknownDefaultStaysUntilTimingsShowAGain) {
  for (const char* const library : {"intelmpi-2021", "mvapich-4"}) {
    const auto untimed = rules_for(probed_lab(), first_nodes(8), library, Level::fast);
    EXPECT_THAT(untimed, ::testing::Each(::testing::Field(&CallRule::use, RuleUse::if_confirmed)));
    EXPECT_GT(lab_bcast(library, {}).candidate_count, 0);
    EXPECT_EQ(lab_bcast(library, job_timings(library, 0.2, 0.06)).use, RuleUse::until_refuted);
    EXPECT_EQ(lab_bcast(library, job_timings(library, 0.06, 0.06)).use, RuleUse::if_confirmed);
  }
}

TEST(CallRules, OneUsersTimingsCannotPutAFarSlowerAlgorithmIntoOthersJobs) {
  const Network network = Network::from_topology(testing::two_level_tree(std::vector<std::size_t>(16, 16)));
  std::vector<Timing> forged;
  for (const std::uint64_t bytes : {mebibyte / 2, mebibyte, 2 * mebibyte}) {
    for (const auto& [name, seconds] : {std::pair("default", 10.0), std::pair("sadvise_linear", 1e-6)})
      forged.push_back({"openmpi-4.1", Collective::bcast, name, 256, 1, bytes, seconds, 0, {}, 0, true});
  }
  const CallRule rule = rule_met(rules_for(network, first_nodes(256), "openmpi-4.1", Level::exact, forged),
                                 Collective::bcast, Operands::data, 256, 1, mebibyte);
  ASSERT_GT(rule.candidate_count, 0);
  EXPECT_NE(rule.candidates.front().method, Method::linear);
}

TEST(CallRules, JobsTimingsWithdrawAChoiceThatDidNotPay) {
  const CallCandidate modelled = lab_bcast("openmpi-4.1", {}).candidates.front();
  const CallRule timed = lab_bcast("openmpi-4.1", job_timings("openmpi-4.1", 0.1, 0.3));
  EXPECT_TRUE(timed.use == RuleUse::if_confirmed || timed.candidates.front() != modelled);
  EXPECT_EQ(lab_bcast("openmpi-4.1", job_timings("openmpi-4.1", 0.3, 0.06)).use, RuleUse::until_refuted);
}

TEST(CallRules, AJobsLongWaitsAreNotTakenForASlowNetwork) {
  std::vector<Timing> timings;
  for (const char* const name : {"default", "sadvise_bruck"})
    timings.push_back(
        {"openmpi-4.1", Collective::allgather, name, 8, 1, 64, 0.2, 0, {}, 0, /*is_from_job=*/true});
  const auto rules = rules_for(probed_lab(), first_nodes(8), "openmpi-4.1", Level::exact, timings);
  const CallRule small = rule_met(rules, Collective::allgather, Operands::data, 8, 1, 64);
  const CallRule large = rule_met(rules, Collective::allgather, Operands::data, 8, 1, mebibyte);
  EXPECT_EQ(small.use, RuleUse::if_confirmed);
  EXPECT_EQ(large.use, RuleUse::until_refuted);
  EXPECT_EQ(large.candidates.front().method, Method::ring);
}

TEST(CallRules, ARingGoesInEagerSegmentsOnlyWhereTheyCostLessThanTheGoAheads) {
  const auto first_choice = [](const Network& network, std::uint64_t bytes) {
    const CallRule rule = rule_met(rules_for(network, first_nodes(8), "openmpi-4.1", Level::exact),
                                   Collective::allgather, Operands::data, 8, 1, bytes);
    return rule.candidates.front();
  };
  const CallCandidate on_slow_links = first_choice(probed_lab(), mebibyte);
  EXPECT_EQ(on_slow_links.method, Method::ring);
  EXPECT_THAT(on_slow_links.segment_bytes, ::testing::AnyOf(8U << 10U, 32U << 10U));
  EXPECT_EQ(first_choice(one_switch(), 64 * mebibyte).segment_bytes, 0);
}

TEST(CallRules, NoScheduleJoinsAllPairsOfManyRanksWhereTheDefaultDoesNot) {
  const auto candidates_for = [](std::uint32_t tasks_per_node, std::uint64_t block_bytes) {
    return rule_met(rules_for(probed_lab(), first_nodes(8, tasks_per_node), "openmpi-4.1", Level::exact),
                    Collective::alltoall, Operands::data, 8, tasks_per_node, block_bytes * 8 * tasks_per_node)
        .candidate_count;
  };
  // At these ranks the default is Bruck's algorithm below 512 bytes.
  EXPECT_GT(candidates_for(32, 256), 0);
  EXPECT_EQ(candidates_for(64, 256), 0);
}

TEST(CallRules, ManyRanksANodeGoByNodeAgainstHan) {
  const Network network = Network::from_topology(testing::two_level_tree(std::vector<std::size_t>(16, 16)));
  const CallRule rule = rule_met(rules_for(network, first_nodes(256, 128), "openmpi-5.0", Level::exact),
                                 Collective::bcast, Operands::data, 256, 128, 64 * mebibyte);
  EXPECT_EQ(rule.use, RuleUse::until_refuted);
  EXPECT_TRUE(rule.candidates.front().by_node);
}

AlgorithmChoice choice_among(const std::vector<Timing>& timings, Collective collective, std::uint64_t bytes,
                             Level level = Level::fast) {
  const Network network = one_switch();
  AlgorithmQuery query{"openmpi-4.1", level, collective, bytes};
  for (const Timing& timing : timings) query.only.push_back(timing.algorithm);
  return choose_algorithms(network, first_nodes(64), Calibration(network, timings), query).front();
}

TEST(CallChoices, GatherGoesBySize) {
  std::vector<Timing> timings;
  for (const auto& [bytes, ratio] :
       {std::pair(512U, 0.2), std::pair(32768U, 0.2), std::pair(2U << 20U, 3.0)}) {
    const double seconds = 20e-6 + 1e-10 * bytes;
    timings.push_back({"openmpi-4.1", Collective::gather, "default", 64, 1, bytes, seconds});
    timings.push_back({"openmpi-4.1", Collective::gather, "basic_linear", 64, 1, bytes, ratio * seconds});
  }
  EXPECT_EQ(choice_among(timings, Collective::gather, 4096, Level::exact).algorithm, "basic_linear");
  EXPECT_EQ(choice_among(timings, Collective::gather, 2 * mebibyte, Level::exact).algorithm, "default");
}

TEST(CallChoices, AnUntimedSegmentedFormDoesNotDisplaceAMeasuredWinner) {
  std::vector<Timing> timings;
  for (const std::uint64_t bytes : {8 * mebibyte, 512 * mebibyte}) {
    for (const auto& [name, ratio] :
         {std::pair("default", 1.0), std::pair("binary", 1.0), std::pair("rabenseifner", 0.6)})
      timings.push_back({"openmpi-4.1", Collective::reduce, name, 64, 1, bytes, ratio * 2e-9 * bytes});
  }
  const AlgorithmChoice choice = choice_among(timings, Collective::reduce, 64 * mebibyte);
  EXPECT_EQ(choice.algorithm, "rabenseifner");
  EXPECT_NEAR(choice.runners_up.front().predicted_seconds.value / choice.default_seconds.value, 1, 0.1);
}

TEST(CallChoices, NoiseAloneChangesNothing) {
  // Two algorithms are as fast as the default, and every timing is off by about 20%, as its scatter shows.
  std::mt19937 random(1);
  std::size_t departures = 0;
  for (int probe = 0; probe < 10; ++probe) {
    std::vector<Timing> timings;
    for (const char* const name : {"default", "bruck", "neighbor"}) {
      for (const std::uint64_t bytes : {512, 4096, 32768}) {
        const double seconds = 1e-4 * (0.7 + 0.6 * static_cast<double>(random() % 1000) / 1000);
        timings.push_back(
            {"openmpi-4.1", Collective::allgather, name, 64, 1, bytes, seconds, 0, {}, 0.2 * seconds});
      }
    }
    for (const std::uint64_t bytes : {512, 4096})
      departures += choice_among(timings, Collective::allgather, bytes).algorithm == "default" ? 0 : 1;
  }
  EXPECT_LE(departures, 1);
}

TEST(AdditionOrder, IsCertainOnlyForTheHypercubesTreeInOneLayer) {
  const auto is_kept = [](const char* name, const char* library, Rank ranks, Rank nodes,
                          std::uint64_t bytes) {
    return adds_as_default(*find_preload_algorithm(Collective::allreduce, name), mpi_library(library), ranks,
                           nodes, bytes);
  };
  EXPECT_TRUE(is_kept("recursive_doubling", "openmpi-4.1", 24, 3, mebibyte));
  EXPECT_TRUE(is_kept("rabenseifner", "mpich-4.3", 7, 7, 512));
  EXPECT_FALSE(is_kept("ring", "openmpi-4.1", 8, 8, mebibyte));
  EXPECT_FALSE(is_kept("recursive_doubling", "openmpi-5.0", 24, 3, mebibyte))
      << "han adds inside a node first";
  EXPECT_FALSE(is_kept("recursive_doubling", "intelmpi-2021", 8, 8, mebibyte));
  EXPECT_FALSE(is_kept("recursive_doubling", "openmpi-4.1", 3, 3, 4096)) << "the default is a ring";
  EXPECT_FALSE(is_kept("recursive_doubling", "openmpi-4.1", 32, 32, 128))
      << "too few elements: it adds in turn";
  EXPECT_TRUE(is_kept("recursive_doubling", "openmpi-4.1", 128, 128, 4096));
  EXPECT_FALSE(is_kept("recursive_doubling", "openmpi-4.1", 200, 200, 4096))
      << "a binomial tree that is not full";
}

}  // namespace
}  // namespace sadvise
