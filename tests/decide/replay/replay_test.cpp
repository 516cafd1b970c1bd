#include "advisor/decide/replay/replay.hpp"

#include <gtest/gtest.h>

#include "advisor/decide/replay/replay_queue.hpp"
#include "models/core/error.hpp"
#include "models/core/progress.hpp"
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

TEST(Replay, CountsAllJobsWithOneLimitTowardTheSpareNodes) {
  // Three nodes are free at 100 and the third job needs two, so the last may take one now.
  const ReplayFigures figures =
      replay(
          {{0, {"n1"}, 100, 100}, {0, {"n2"}, 100, 100}, {10, {"n1", "n2"}, 50, 50}, {20, {"n3"}, 500, 500}})
          .best_fit;
  EXPECT_DOUBLE_EQ(4 * figures.mean_wait_seconds, 90);
}

TEST(Replay, ReportsRisingProgressAndEndsWhenItsObserverThrows) {
  RunLog log;
  for (int run = 0; run < 50; ++run) log.add({.nodes = {"n1", "n2"}, .elapsed_seconds = 10});
  const History history = fit_history(std::move(log));
  std::vector<double> shares;
  double last_wanted = 1;
  const ProgressObserver observer([&](double share) {
    if (share > last_wanted) throw Error("enough");
    shares.push_back(share);
  });
  replay_history(history, nullptr);
  EXPECT_TRUE(std::ranges::is_sorted(shares));
  EXPECT_GT(shares.back(), 0.95);
  last_wanted = 0.5;
  EXPECT_THROW(replay_history(history, nullptr), Error);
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

  const Replay selected = replay_history(history, network.get(), {{.selector = true}, 0.95});
  EXPECT_GT(selected.advised.useful_utilisation / busy.best_fit.useful_utilisation, 0.99);
  EXPECT_LT(selected.advised.exposed_node_time, busy.advised.exposed_node_time);
}

/// One switch, with the partitions of each node. The first node is 50% slow.
ReplayInput with_first_node_slow(std::vector<std::vector<std::uint32_t>> partitions_of_node,
                                 std::vector<ReplayJob> jobs) {
  const std::size_t nodes = partitions_of_node.size();
  ReplayInput input{.network = Network::from_topology(testing::two_level_tree({nodes})),
                    .slowdowns = std::vector(nodes, 1.0),
                    .partitions_of_node = std::move(partitions_of_node),
                    .partitions = 2,
                    .jobs = std::move(jobs)};
  for (ReplayJob& job : input.jobs) job.recorded_cost_seconds = 1;
  input.slowdowns[0] = 1.5;
  input.network.cluster.node(0).verdict = Verdict::suspect;
  input.network.cluster.node(0).slowdown = Estimate{1.5};
  return input;
}

TEST(Replay, TheSelectorMovesAQueuedJobWhichNoLeaseCan) {
  const ReplayInput input =
      with_first_node_slow({{0}, {0}, {0}}, {{.seconds = 100, .limit = 200, .nodes = 3},
                                             {.submitted = 1, .seconds = 100, .limit = 200, .nodes = 2}});
  const ReplayFigures leased = run_queue(input, {.placement = true});
  const ReplayFigures selected = run_queue(input, {.selector = true});
  EXPECT_EQ(leased.exposed_jobs, 1);
  EXPECT_EQ(selected.exposed_jobs, 0.5);
  EXPECT_EQ(selected.steered, 1);
  EXPECT_EQ(selected.mean_wait_seconds, leased.mean_wait_seconds);
}

TEST(Replay, NoLeaseTakesANodeThatAJobOfAnotherPartitionWaitsFor) {
  const auto steered = [](std::uint32_t nodes_of_second) {
    return run_queue(with_first_node_slow({{0}, {0}, {1}, {1}, {0, 1}},
                                          {{.seconds = 100, .limit = 100, .partition = 1},
                                           {.submitted = 1, .nodes = nodes_of_second, .partition = 1},
                                           {.submitted = 2, .seconds = 10, .limit = 10, .nodes = 2}}),
                     {.placement = true})
        .steered;
  };
  EXPECT_EQ(steered(1), 1);
  EXPECT_EQ(steered(3), 0);
}

TEST(Replay, TheSelectorMovesAOneNodeJobOnlyOffANodeThatComputesSlowly) {
  ReplayInput input = with_first_node_slow({{0}, {0}, {0}}, {{.seconds = 100, .limit = 200}});
  EXPECT_EQ(run_queue(input, {.selector = true}).steered, 1);
  EXPECT_EQ(run_queue(input, {.suspect_tier = true, .selector = true}).steered, 1);
  testing::set_uplink_rate(input.network, "n1", 100);
  EXPECT_EQ(run_queue(input, {.selector = true}).steered, 0);
}

TEST(Replay, TheSelectorMovesABackfilledJobOnlyWhereItDelaysNobody) {
  // The second job waits for the second and third nodes, until 100. The last job could have the third.
  const auto steered = [](double limit_of_last) {
    const ReplayFigures figures = run_queue(
        with_first_node_slow({{0}, {1}, {0, 1}},
                             {{.seconds = 100, .limit = 100, .partition = 1},
                              {.submitted = 1, .seconds = 10, .limit = 10, .nodes = 2, .partition = 1},
                              {.submitted = 2, .seconds = limit_of_last, .limit = limit_of_last}}),
        {.selector = true});
    EXPECT_DOUBLE_EQ(3 * figures.mean_wait_seconds, 99);
    return figures.steered;
  };
  EXPECT_EQ(steered(98), 1);
  EXPECT_EQ(steered(99), 0);
}

TEST(Replay, TheSelectorKeepsTheNumberOfNodesOfEachKind) {
  ReplayInput input =
      with_first_node_slow({{0}, {0}, {0}, {0}, {0}}, {{.seconds = 100, .limit = 200, .nodes = 2}});
  Cluster& cluster = input.network.cluster;
  cluster.node(1).verdict = Verdict::suspect;
  cluster.node(1).type = cluster.node(3).type = "large";
  EXPECT_EQ(run_queue(input, {.selector = true}).steered, 1);
  // Left to choose, best fit would now take two small nodes.
  std::swap(cluster.node(3).type, cluster.node(4).type);
  EXPECT_EQ(run_queue(input, {.selector = true}).steered, 1);
  cluster.node(4).type = cluster.node(3).type;
  EXPECT_EQ(run_queue(input, {.selector = true}).steered, 0);
}

}  // namespace
}  // namespace sadvise
