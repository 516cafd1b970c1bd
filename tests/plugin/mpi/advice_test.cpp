// From the advisor to the preload's table, and from a profile to the next run's advice.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <numeric>

#include "advisor/decide/algorithms/hints.hpp"
#include "advisor/decide/order/rank_order.hpp"
#include "advisor/formats/measurements/profile_lines.hpp"
#include "advisor/jobs/policy/past_runs.hpp"
#include "advisor/mpi/broadcast_table_file.hpp"
#include "advisor/queries/history/profile_rows.hpp"
#include "advisor/system/accounts.hpp"
#include "models/schedules/algorithms.hpp"
#include "plugin/mpi/broadcast_rules.hpp"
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

preload::BroadcastRules table_from(const std::string& text) {
  const testing::ScratchFolder folder;
  preload::BroadcastRules table;
  table.read(folder.write("table", text).c_str());
  return table;
}

TEST(RoundOptimalPrice, IsOneSegmentsTimeForEachRound) {
  const Network network = lab({11});
  Pricer pricer(network, first_nodes(11));
  const double one_segment = pricer.price(Messages{{0, 1, 0, 1, 32768}}).total().value;
  EXPECT_NEAR(pricer.price(bcast::round_optimal({11, mebibyte, 32768})).total().value / one_segment,
              32 - 1 + 4, 1e-6);
}

TEST(BroadcastTable, TakesLargeCallsOnSeveralNodesOnly) {
  const Hints hints =
      choose_hints(lab({4, 4, 4}), first_nodes(11, 2), {}, {.libraries = {"openmpi-4.1"}, .preloaded = true});
  const preload::BroadcastRules table = table_from(broadcast_table_file(hints.broadcast_table));
  EXPECT_GT(table.segment_bytes(11, 22, mebibyte), 0);
  EXPECT_GT(table.segment_bytes(11, 22, 4096 * mebibyte), table.segment_bytes(11, 22, mebibyte));
  EXPECT_GT(table.segment_bytes(5, 5, 16 * mebibyte), 0);
  EXPECT_EQ(table.segment_bytes(11, 22, 4096), 0);
  EXPECT_FALSE(table.serves(1, 2));
  EXPECT_THAT(hints.broadcast_summary, HasSubstr("bcast: round_optimal from"));

  // Between two nodes there is nothing to gain.
  EXPECT_TRUE(choose_hints(lab({2}), first_nodes(2), {}, {.libraries = {"openmpi-4.1"}, .preloaded = true})
                  .broadcast_table.empty());
}

TEST(BroadcastTable, IsEmptyIfAnyOfItIsMalformed) {
  const std::string sound = broadcast_table_file({{{2, 2, 1000, 100}}});
  EXPECT_FALSE(table_from(sound).empty());
  for (const char* const rest : {"2 2 9", "2 2 9 round_optimal 8", "2 2 -9 round_optimal 8\n", "\n",
                                 "2 2 9 round_optimal 4000000000\n"})
    EXPECT_TRUE(table_from(sound + rest).empty()) << rest;
  EXPECT_TRUE(table_from("sadvise broadcast table 2\n2 2 9 round_optimal 8\n").empty());
  EXPECT_TRUE(table_from(broadcast_table_file(std::vector<BroadcastRule>(1000, {2, 2, 1000, 100}))).empty());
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
       {"peer 0 8 1", "peer 0 1", "peer 0 1 -5", "all bcast 0 1 1", "all scan 1 1 1", "all"})
    EXPECT_THROW(read_profile(exchange_lines() + rest), Error) << rest;
  for (const char* const whole : {"", "peer 0 1 1", "run 0 1 1 1 1 1", "run 2 0 0 0 0 0"})
    EXPECT_THROW(read_profile(whole), Error) << whole;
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

TEST_F(StoredProfiles, CallFastSafeOnlyAfterACollectiveWithData) {
  int job = 0;
  const auto looks_safe = [&](const std::string& lines) {
    const db::JobRow row = run(std::to_string(++job), "mine", "run 8 1 1 1 0 0\nodd 0 0\n" + lines);
    return queries::profile_rows(database_, row).at("0").fast_looks_safe;
  };
  EXPECT_FALSE(looks_safe(""));
  EXPECT_FALSE(looks_safe("all barrier 8 0 1"));
  EXPECT_TRUE(looks_safe("all allreduce 8 64 1"));
}

TEST_F(StoredProfiles, KeepAStepsLongestRunAndBoundAJob) {
  const db::JobRow job = run("1", "mine", exchange_lines());
  save(job, "0", "run 8 1 1 1 0 0");
  for (int step = 1; step < 40; ++step) save(job, std::to_string(step), "run 8 1 1 1 0 0");
  const auto rows = queries::profile_rows(database_, job);
  EXPECT_EQ(rows.size(), 16);
  EXPECT_DOUBLE_EQ(rows.at("0").run_seconds, 100);
}

}  // namespace
}  // namespace sadvise
