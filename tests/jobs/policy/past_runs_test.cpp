#include "advisor/jobs/policy/past_runs.hpp"

#include <gmock/gmock.h>

#include "advisor/formats/text/hostlist.hpp"
#include "advisor/learn/outcome.hpp"
#include "advisor/system/accounts.hpp"
#include "db/history_queries.hpp"
#include "tests/support/clusters.hpp"

namespace sadvise::jobs {
namespace {

using ::testing::HasSubstr;

class PastRuns : public ::testing::Test {
 protected:
  /// A job of one step, by root.
  void run(const std::string& tag, const std::string& nodes, double seconds, StepRecord step = {}) {
    ++runs_;
    const db::JobRow row =
        db::save_job(database_, {.id = std::to_string(runs_),
                                 .user = user_name(0),
                                 .state = "COMPLETED",
                                 .started_at = runs_ * 86400,
                                 .elapsed_seconds = seconds + runs_ % 3,
                                 .nodes = nodes,
                                 .node_count = static_cast<std::uint32_t>(count_hostlist(nodes))});
    step.words = "tag=" + tag;
    db::save_step(database_, row, step);
  }

  Config config_;
  db::Database database_{":memory:"};
  ModelStore models_{config_, database_};
  UnixTime runs_ = 0;
};

TEST_F(PastRuns, WithdrawsOnlyTheHarmfulAdviceAndOnlyFromItsWorkload) {
  const StepRecord advised{
      .hints = {Action::offered}, .order = {Action::offered}, .hinted_collectives = "bcast"};
  for (int round = 0; round < 4; ++round) {
    run("harmed", "n[1-2]", 1000);
    run("harmed", "n[1-2]", 1200, advised);
    run("helped", "n[1-2]", 1000);
    run("helped", "n[1-2]", 800, advised);
  }
  const Withdrawals harmed({models_.model(), 0, "harmed"}, 2);
  EXPECT_THAT(harmed.against(order_change).value().text, HasSubstr("20% longer"));
  Hints hints{.algorithms = {{Collective::bcast}, {Collective::allgather}}};
  harmed.apply_to(hints);
  EXPECT_EQ(hints.algorithms, std::vector<Hint>{{Collective::allgather}});
  EXPECT_THAT(hints.reason.text, HasSubstr("bcast hint is withdrawn"));

  EXPECT_FALSE(Withdrawals({models_.model(), 0, "helped"}, 2).against(order_change));
  EXPECT_FALSE(Withdrawals({models_.model(), 0, "harmed"}, 4).against(order_change));
  EXPECT_FALSE(Withdrawals({models_.model(), 4242, "harmed"}, 2).against(order_change));
}

TEST_F(PastRuns, LeavesTheFasterNodesToWorkloadsThatFeelTheNetwork) {
  config_.network.uplink_mb_s = config_.network.node_mb_s / 4;
  const Topology topology = testing::two_level_tree({4, 4, 4});
  db::replace_topology(database_, db::TopologyOrigin::imported, topology);
  for (std::size_t round = 0; round < 36; ++round) {
    std::vector<std::string> nodes;
    for (std::size_t index = 0; index < 4; ++index) nodes.push_back(topology.nodes[(2 * round + index) % 12]);
    run("computes", compress_hostlist(nodes), 1000);
    run("communicates", compress_hostlist(nodes), round % 2 == 0 ? 1000 : 1200);
  }
  const Placement placement{{0, 1, 2, 3}};
  const NodeChoice choice{{placement, {1}}, {placement, {2}}};
  const auto model = ModelStore(config_, database_).model();
  const History& history = model->history();
  EXPECT_EQ(insensitivity(history, choice, 0, "computes").value().code, ReasonCode::insensitive);
  EXPECT_FALSE(insensitivity(history, choice, 0, "communicates"));
  EXPECT_FALSE(insensitivity(history, choice, 0, "unknown"));

  // An experiment outranks past runs, and needs none.
  db::save_sensitivity(database_, {user_name(0), "computes", "a.out", 4, 1, {0.5, 0.4, 0.6}});
  db::save_sensitivity(database_, {user_name(0), "", "solver", 4, 1, {0, -0.01, 0.01}});
  const auto measured = ModelStore(config_, database_).model();
  EXPECT_FALSE(insensitivity(measured->history(), choice, 0, "computes"));
  EXPECT_TRUE(insensitivity(measured->history(), choice, 0, "", "solver"));
  EXPECT_FALSE(insensitivity(measured->history(), choice, 0, "", "other"));
  EXPECT_FALSE(insensitivity(measured->history(), choice, 4242, "", "solver"));
}

TEST_F(PastRuns, KeepsOneRecordOfARunThatBothTheDaemonAndADumpTellOf) {
  const JobRecord seen{.cluster = "c",
                       .id = "12_3",
                       .submitted_at = 50,
                       .state = "COMPLETED",
                       .started_at = 100,
                       .elapsed_seconds = 9,
                       .raw_id = 15};
  JobRecord dumped{.id = "15",
                   .submitted_at = 100,
                   .state = "COMPLETED",
                   .started_at = 100,
                   .elapsed_seconds = 9,
                   .imported = true};
  EXPECT_EQ(db::import_jobs(database_, {dumped}).added, 1);
  db::save_job(database_, seen);
  EXPECT_EQ(db::import_jobs(database_, {dumped}).known, 1);

  db::save_job(database_, {.cluster = "c", .id = "20", .state = "UNKNOWN", .started_at = 100});
  dumped.id = "20";
  EXPECT_EQ(db::import_jobs(database_, {dumped}).completed, 1);
  EXPECT_EQ(db::count_jobs(database_), 2);
}

}  // namespace
}  // namespace sadvise::jobs
