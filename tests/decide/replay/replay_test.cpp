#include "advisor/decide/replay/replay.hpp"

#include <gtest/gtest.h>

#include "tests/support/clusters.hpp"
#include "tests/support/histories.hpp"

namespace sadvise {
namespace {

struct Submission {
  UnixTime at = 0;
  std::vector<std::string> nodes;
  double seconds = 0;
  double limit = 0;
};

Replay replay(const std::vector<Submission>& submissions, const Network* network = nullptr) {
  RunLog log;
  for (const auto& [at, nodes, seconds, limit] : submissions) {
    log.add({.nodes = nodes, .started_at = at, .elapsed_seconds = seconds, .time_limit_seconds = limit});
  }
  return replay_history(fit_history(std::move(log)), network);
}

TEST(Replay, BackfillsOnlyAJobWhoseLimitCannotDelayTheFirstInTheQueue) {
  const auto total_wait = [](double limit_of_last) {
    return 3 * replay({{0, {"n1", "n2"}, 100, 100},
                       {10, {"n1", "n2", "n3"}, 50, 50},
                       {20, {"n3"}, 30, limit_of_last}})
                   .best_fit.mean_wait_seconds;
  };
  EXPECT_DOUBLE_EQ(total_wait(80), 90);
  EXPECT_DOUBLE_EQ(total_wait(81), 90 + 130);
}

TEST(Replay, JobsThatSharedANodeDoNotQueueForIt) {
  const ReplayFigures figures =
      replay({{0, {"n1"}, 100, 100}, {50, {"n1"}, 100, 100}, {300, {"n1"}, 10, 10}}).best_fit;
  EXPECT_EQ(figures.mean_wait_seconds, 0);
  EXPECT_DOUBLE_EQ(figures.utilisation, 0.5);
}

TEST(Replay, LeavesOutRunsOnUnknownNodes) {
  const Network network = Network::from_topology(testing::two_level_tree({2, 2}));
  const Replay result = replay({{0, {"n1", "n3"}, 10, 10}, {5, {"n1", "retired"}, 10, 10}}, &network);
  EXPECT_EQ(result.left_out, 1);
  EXPECT_EQ(result.advised.jobs, 1);
}

TEST(Replay, AdviceAvoidsSuspectsAndKeepsUtilisationAtFullLoad) {
  RunLog log;
  const auto truth = testing::generate_history(
      {.nodes = 128, .jobs = 2500, .workloads = 40, .max_job_nodes = 16, .slow_nodes = 3}, log);
  const auto network = std::make_shared<const Network>(Network::from_topology(truth.topology));
  const History history = fit_history(std::move(log), {network});

  const Replay busy = replay_history(history, network.get(), {.load = 0.95});
  EXPECT_GT(busy.best_fit.utilisation, 0.85);
  EXPECT_GT(busy.advised.useful_utilisation / busy.best_fit.useful_utilisation, 0.99);
  EXPECT_LT(busy.advised.started_at_once, busy.advised.jobs);

  const Replay calm = replay_history(history, network.get(), {.load = 0.5});
  EXPECT_EQ(calm.best_fit.steered, 0);
  EXPECT_LT(calm.advised.exposed_node_time, calm.best_fit.exposed_node_time / 2);
}

}  // namespace
}  // namespace sadvise
