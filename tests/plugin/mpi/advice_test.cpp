// From the advisor to the preload's table, and from a profile to the next run's advice.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <memory>
#include <numeric>

#include "advisor/decide/algorithms/hints.hpp"
#include "advisor/decide/order/rank_order.hpp"
#include "advisor/formats/measurements/profile_lines.hpp"
#include "advisor/jobs/policy/past_runs.hpp"
#include "advisor/jobs/record/preload_outcome.hpp"
#include "advisor/mpi/call_table_file.hpp"
#include "advisor/queries/history/profile_rows.hpp"
#include "advisor/system/accounts.hpp"
#include "db/profile_queries.hpp"
#include "models/schedules/algorithms.hpp"
#include "plugin/mpi/call_rules.hpp"
#include "tests/support/clusters.hpp"
#include "tests/support/scratch_folder.hpp"

namespace sadvise {
namespace {

using ::testing::HasSubstr;

constexpr std::int64_t mebibyte = 1 << 20;

Network lab(const std::vector<std::size_t>& nodes_per_leaf) {
  return Network::from_topology(testing::two_level_tree(nodes_per_leaf), testing::lab_defaults);
}

Placement first_nodes(std::size_t count, std::size_t tasks_per_node = 1) {
  std::vector<NodeId> nodes(count);
  std::iota(nodes.begin(), nodes.end(), 0);
  return Placement::blocks(nodes, tasks_per_node);
}

std::unique_ptr<preload::CallRules> rules_from(const std::string& text, const char* library = "openmpi-4.1") {
  const testing::ScratchFolder folder;
  auto rules = std::make_unique<preload::CallRules>();
  rules->read(folder.write("table", text).c_str(), library);
  return rules;
}

TEST(RoundOptimalPrice, IsOneSegmentsTimeForEachRound) {
  const Network network = lab({11});
  Pricer pricer(network, first_nodes(11));
  const double one_segment = pricer.price(Messages{{0, 1, 0, 1, 32768}}).total().value;
  EXPECT_NEAR(pricer.price(bcast::round_optimal({11, mebibyte, 32768})).total().value / one_segment,
              32 - 1 + 4, 1e-6);
}

TEST(CallTableFile, BringsEachLibraryItsOwnRules) {
  const Hints hints = choose_hints(lab({4, 4, 4}), first_nodes(11, 2), {},
                                   {.libraries = {"openmpi-4.1", "mpich-4.0"}, .preloaded = true});
  ASSERT_EQ(hints.call_tables.size(), 2);
  const std::string text = call_table_file(hints.call_tables);
  for (const CallTable& table : hints.call_tables) {
    const auto rules = rules_from(text, table.library.c_str());
    EXPECT_NE(rules->find(Collective::bcast, Operands::data, 11, 22, 16 * mebibyte).rule, nullptr);
    EXPECT_FALSE(rules->serves(1, 2));
    EXPECT_TRUE(std::ranges::equal(rules->resize(rules->size()), table.rules));
  }
  EXPECT_EQ(rules_from(text, "openmpi-5.0")->size(), 0);
}

TEST(CallTableFile, IsEmptyIfAnyOfItIsMalformed) {
  const CallRule rule{
      .bytes = {1000, 2000}, .candidate_count = 1, .candidates = {{{Method::pipeline, true, 100}}}};
  const auto file_of = [&](std::size_t rules) {
    return call_table_file(std::vector<CallTable>{{"openmpi-4.1", std::vector(rules, rule)}});
  };
  EXPECT_EQ(rules_from(file_of(max_call_rules))->size(), max_call_rules);
  EXPECT_EQ(rules_from(file_of(max_call_rules + 1))->size(), 0);
  for (const std::string rest :
       {"bcast data 1-2 1-2 1-2 always pipeline/0", "\n", "bcast data 1-2 1-2 2-1 always\n",
        "bcast data 1-2 1-2 -1-2 always\n", "bcast data 1-2 1-2 1-2 always ring/0\n",
        "gather data 1-2 1-2 1-2 always linear_by_node/0\n", "bcast data 1-2 1-2 1-2 always linear/8\n",
        "bcast data 1-2 1-2 1-2 always pipeline/4000000000\n",
        "bcast data 1-2 1-2 1-2 always linear/0 linear/0 linear/0 linear/0\n"})
    EXPECT_EQ(rules_from(file_of(1) + rest)->size(), 0) << rest;
  EXPECT_EQ(rules_from("sadvise call table 2\nlibrary openmpi-4.1\nbcast data 1-2 1-2 1-2 always\n")->size(),
            0);
}

TEST(CallRules, GiveTheFirstRuleAndTheSizesThatShareIt) {
  const auto rules = rules_from(std::string(call_table_heading) +
                                "library openmpi-4.1\n"
                                "bcast data 4-4 1-1 300-399 always\n"
                                "bcast data 2-8 1-2 100-999 if_confirmed linear/0\n");
  const auto find = [&](std::uint32_t nodes, std::uint32_t ranks, std::uint64_t bytes) {
    const auto [rule, sizes] = rules->find(Collective::bcast, Operands::data, nodes, ranks, bytes);
    return fmt::format("{} {}-{}", rule != nullptr ? "ours" : "library", sizes.min, sizes.max);
  };
  EXPECT_EQ(find(4, 4, 99), "library 0-99");
  EXPECT_EQ(find(4, 4, 100), "ours 100-299");
  EXPECT_EQ(find(4, 4, 399), "library 300-399");
  EXPECT_EQ(find(4, 4, 400), "ours 400-999");
  EXPECT_EQ(find(4, 5, 399), "ours 100-999");
  EXPECT_THAT(find(4, 9, 399), HasSubstr("library"));
  for (const std::int64_t bytes : {100, 999})
    EXPECT_TRUE(rules->may_replace(Collective::bcast, Operands::data, bytes));
  for (const std::int64_t bytes : {0, 63, 1024})
    EXPECT_FALSE(rules->may_replace(Collective::bcast, Operands::data, bytes));
}

/// Eight ranks, each of which sends 10 MB to the one four further on. A tenth of the run's 100 s is in MPI.
std::string exchange_lines() {
  std::string lines = "run 8 100000000000 80000000000 5000000000 80000000 0\nodd 0 0\nlater 1\n";
  for (int rank = 0; rank < 8; ++rank) lines += fmt::format("peer {} {} 10000000\n", rank, (rank + 4) % 8);
  return lines;
}

TEST(ProfileLines, RefusesWhatNoRunCouldHaveReported) {
  EXPECT_EQ(read_profile(exchange_lines()).traffic.transfers.size(), 8);
  for (const char* const rest :
       {"peer 0 8 1", "peer 0 1", "peer 0 1 -5", "all bcast 0 1 1", "all scan 1 1 1", "all", "own",
        "own bcast ring", "timed bcast default 0 8 100", "timed bcast default 0 3 100 5",
        "timed bcast default 0 8 100 0", "timed bcast default 0 8 100 100000000001"})
    EXPECT_THROW(read_profile(exchange_lines() + rest), Error) << rest;
  for (const char* const whole : {"", "peer 0 1 1", "run 0 1 1 1 1 1", "run 2 0 0 0 0 0"})
    EXPECT_THROW(read_profile(whole), Error) << whole;
}

TEST(PreloadOutcome, CountsOnlyTheChoicesThatWereUsed) {
  StepRecord step{.hints = {Action::offered, ReasonCode::use_unknown},
                  .hint_summary = "gather: binomial (preload)"};
  const auto report = [&](const std::string& lines) {
    jobs::note_used_choices(step, read_profile(exchange_lines() + "library mpich-4.0\n" + lines));
    return std::pair(step.hints.action, step.hinted_collectives);
  };
  EXPECT_EQ(report(""), std::pair(Action::none, std::string()));
  EXPECT_EQ(report("own bcast pipeline_by_node 8\nown bcast later 8\n"),
            std::pair(Action::offered, std::string("bcast")));
  EXPECT_EQ(step.hint_summary, "bcast: pipeline_by_node (preload)");
  EXPECT_EQ(report("own allgather ring 8\n").second, "allgather,bcast");
  EXPECT_EQ(report("").second, "allgather,bcast");

  step = {.hints = {Action::none, ReasonCode::own_tuning}};
  EXPECT_EQ(report("own allgather ring 8\n").first, Action::none);
}

TEST(PreloadOutcome, TakesTimingsOnlyOfTheStepsOwnNodesAndLibrary) {
  const Profile profile =
      read_profile(exchange_lines() +
                   "library mpich-4.0\ntimed bcast default 0 4 4096 9000 7000 8000\n"
                   "timed bcast pipeline 512 4 4096 4000\ntimed bcast default 0 2 4096 100\n");
  StepRecord step{.nodes = "n[1-4]", .libraries = "mpich-4.0,", .hints = {Action::offered, ReasonCode::used}};
  const std::vector<Timing> timings = jobs::timings_of({.nodes = "n[1-5]"}, step, profile);
  ASSERT_EQ(timings.size(), 2);
  EXPECT_NEAR(timings[0].seconds, 8e-6, 1e-9);
  EXPECT_EQ(timings[1].algorithm, "sadvise_pipeline");
  EXPECT_EQ(timings[1].tasks_per_node, 2);
  EXPECT_THAT(timings[1].node_names, ::testing::ElementsAre("n1", "n2", "n3", "n4"));

  EXPECT_TRUE(jobs::timings_of({.nodes = "n[2-5]"}, step, profile).empty());
  step.libraries = "openmpi-4.1,";
  EXPECT_TRUE(jobs::timings_of({.nodes = "n[1-5]"}, step, profile).empty());
}

TEST(ProfiledOrder, PutsPartnersOnOneSwitchUnlessACollectiveCountsForMore) {
  const Network network = lab({4, 4});
  Profile profile = read_profile(exchange_lines());
  const OrderQuery query{.placement = first_nodes(8), .profile = &profile};
  const RankOrder order = choose_order(network, query);
  ASSERT_TRUE(order.clear_gain);
  const std::vector<NodeId>& nodes = order.advised.placement.node_of_rank;
  for (Rank rank = 0; rank < 4; ++rank) EXPECT_EQ(nodes[rank] / 4, nodes[rank + 4] / 4);

  profile.collectives.push_back({Collective::alltoall, true, 1000, 8 * mebibyte, 9});
  EXPECT_FALSE(choose_order(network, query).clear_gain);
}

TEST(ProfiledHints, FollowTheSizesThatWereCalled) {
  const auto hints_for = [](std::uint64_t bytes) {
    const Profile profile{.collectives = {{Collective::bcast, true, 100, bytes, 1}}};
    return choose_hints(lab({6}), first_nodes(6), {},
                        {.level = Level::fast, .libraries = {"mpich-5.0"}, .profile = &profile})
        .algorithms;
  };
  const std::vector<Hint> large = hints_for(16 * mebibyte);
  ASSERT_EQ(large.size(), 1);
  EXPECT_THAT(large.front().summary, HasSubstr("bcast: scatter_"));
  EXPECT_TRUE(hints_for(8).empty());
}

class StoredProfiles : public ::testing::Test {
 protected:
  void save(db::JobRow job, const std::string& step, const std::string& lines) {
    db::save_profile(database_, job, step, read_profile(lines), lines);
  }

  db::JobRow run(const std::string& id, const std::string& tag, const std::string& lines) {
    const db::JobRow row = db::save_job(database_, {.id = id,
                                                    .user = user_name(0),
                                                    .state = "COMPLETED",
                                                    .started_at = 1000,
                                                    .elapsed_seconds = 100,
                                                    .nodes = "n[1-8]",
                                                    .node_count = 8});
    save(row, "0", lines);
    db::save_step(database_, row, {.id = "0", .program = "solver", .words = "tag=" + tag});
    return row;
  }

  Config config_;
  db::Database database_{":memory:"};
  ModelStore models_{config_, database_};
};

TEST_F(StoredProfiles, ReachOnlyTheSameWorkload) {
  run("1", "mine", "run 8 1 1 1 0 0");
  run("2", "mine", exchange_lines());
  EXPECT_DOUBLE_EQ(jobs::last_profile({models_.model(), 0, "mine"}, "solver", 8).value().mpi_seconds, 10);
  EXPECT_FALSE(jobs::last_profile({models_.model(), 0, "mine"}, "solver", 16));
  EXPECT_FALSE(jobs::last_profile({models_.model(), 0, "other"}, "solver", 8));
  EXPECT_FALSE(jobs::last_profile({models_.model(), 0, "mine"}, "mesher", 8));
  EXPECT_FALSE(jobs::last_profile({models_.model(), 4242, "mine"}, "solver", 8));
}

TEST_F(StoredProfiles, GiveSigmaAfterOneRun) {
  run("1", "mine", exchange_lines());
  const Interval sigma = models_.model()->history().workloads().at(0).sensitivity.sigma.value();
  EXPECT_NEAR(sigma.low, 0.05, 1e-9);
  EXPECT_NEAR(sigma.high, 0.1, 1e-9);
}

TEST(ProfileRow, CallsFastSafeOnlyAfterACollectiveWithData) {
  const auto looks_safe = [](const std::string& lines) {
    return queries::profile_row(read_profile("run 8 1 1 1 0 0\nodd 0 0\n" + lines)).fast_looks_safe;
  };
  EXPECT_FALSE(looks_safe(""));
  EXPECT_FALSE(looks_safe("all barrier 8 0 1"));
  EXPECT_TRUE(looks_safe("all allreduce 8 64 1"));
}

TEST_F(StoredProfiles, KeepAStepsLongestRunAndBoundAJob) {
  const db::JobRow job = run("1", "mine", exchange_lines());
  save(job, "0", "run 8 1 1 1 0 0");
  for (int step = 1; step < 40; ++step) save(job, std::to_string(step), "run 8 1 1 1 0 0");
  const auto rows = db::load_profiles_of(database_, job);
  EXPECT_EQ(rows.size(), 16);
  EXPECT_DOUBLE_EQ(read_profile(rows.at("0")).run_seconds, 100);
}

}  // namespace
}  // namespace sadvise
