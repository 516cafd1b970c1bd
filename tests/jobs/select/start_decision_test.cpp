// The daemon's answers to the selector, with a made-up Slurm in place of the lab.

#include "advisor/jobs/select/start_decision.hpp"

#include <gmock/gmock.h>

#include <set>

#include "advisor/jobs/job_service.hpp"
#include "advisor/learn/profiles.hpp"
#include "advisor/protocol/job_event.hpp"
#include "tests/support/clusters.hpp"
#include "tests/support/scratch_folder.hpp"

namespace sadvise::jobs {
namespace {

/// Two switches of four idle nodes, with thin uplinks. Slurm has taken two nodes of each.
class StartDecisions : public ::testing::Test {
 protected:
  StartDecisions() {
    config.database = folder / "sadvise.db";
    config.policy.mode = Mode::apply;
    config.control_percent = 0;
    const Topology topology = testing::two_level_tree({4, 4});
    model.network = std::make_shared<const Network>(
        Network::from_topology(topology, {.latency_us = 1, .node_mb_s = 25, .uplink_mb_s = 2}));
    for (const std::string& name : topology.nodes) slurm.nodes.push_back({.name = name, .cpus = 4});
  }

  Advice decide() {
    ModelStore models(config, database);
    JobService service(config, database, [] { return Snapshot{}; }, {});
    const auto cluster = std::make_shared<const PreparedCluster>(
        std::make_shared<const ClusterView>(ClusterView{slurm}), std::make_shared<const Model>(model));
    answer = decide_start(question, cluster, {config, models, service}, searcher,
                          Clock::now() + std::chrono::minutes(1));
    return protocol::decode<protocol::StartDecision>(answer.record).decision.advice;
  }

  testing::ScratchFolder folder;
  Config config;
  db::Database database{":memory:"};
  Model model;
  Snapshot slurm{.partitions = {{.name = "main"}}};
  wire::Question question{{{{"SLURM_JOB_ID", "7"},
                            {"SLURM_JOB_NAME", "solve"},
                            {"SLURM_JOB_PARTITION", "main"},
                            {"SLURM_JOB_CPUS_PER_NODE", "1(x4)"}}},
                          "n[1-8]",
                          "iiiiiiii",
                          "11001100"};
  wire::Answer answer;
  TimedWorker<SearchResult> searcher;
};

TEST_F(StartDecisions, GatherAJobOnOneSwitch) {
  EXPECT_EQ(decide().reason.code, ReasonCode::faster_nodes);
  EXPECT_THAT(answer.proposals, ::testing::ElementsAre(::testing::AnyOf("11110000", "00001111")));
}

TEST_F(StartDecisions, FollowTheProfileOfAnEarlierJobOfTheSameName) {
  // Its ranks talk only within the pairs that already share a switch.
  auto profiles = std::make_shared<Profiles>();
  profiles->newest["root"].push_back(
      {"",
       {.job_name = "solve",
        .ranks = 4,
        .lines = "run 4 1000000 900000 1000 2000000 0\npeer 0 1 1000000\npeer 2 3 1000000\n",
        .nodes = 4}});
  model.history_model = std::make_shared<const HistoryModel>(HistoryModel{.profiles = profiles});
  EXPECT_EQ(decide().reason.code, ReasonCode::no_clear_gain);
  question.job.values["SLURM_JOB_NAME"] = "other";
  EXPECT_EQ(decide().reason.code, ReasonCode::faster_nodes);
}

TEST_F(StartDecisions, GiveSmallJobsNoIdleNodesWhileASubstituteHasRoom) {
  question.states = "iiiiiiis";
  EXPECT_EQ(decide().reason.code, ReasonCode::shared_nodes);
  question.job.values["SLURM_JOB_CPUS_PER_NODE"] = "4(x4)";
  EXPECT_EQ(decide().reason.code, ReasonCode::faster_nodes);
}

TEST_F(StartDecisions, KeepTheNodesInUseUnderALimitOnNodes) {
  Network network = *model.network;
  network.cluster.node(0).verdict = Verdict::suspect;
  model.network = std::make_shared<const Network>(std::move(network));
  question.baseline = "11100000";
  question.states[0] = wire::in_use;
  EXPECT_EQ(decide().reason.code, ReasonCode::avoids_suspect);
  slurm.node_limits = NodeLimits::some;
  EXPECT_EQ(decide().reason.code, ReasonCode::shared_nodes);
  EXPECT_THAT(answer.proposals, ::testing::IsEmpty());

  std::swap(question.states[0], question.states[1]);
  EXPECT_EQ(decide().reason.code, ReasonCode::avoids_suspect);
  EXPECT_EQ(answer.groups[1], '-');
  for (const std::string& proposal : answer.proposals) EXPECT_EQ(proposal[1], wire::included);
}

TEST_F(StartDecisions, KeepAJobOutOfTheReachOfAnotherPartitionsPreemption) {
  slurm.partitions.push_back({.name = "owners", .may_preempt = true});
  for (const int place : {2, 3, 6, 7}) slurm.nodes[place].partitions = {"owners"};
  EXPECT_EQ(decide().reason.code, ReasonCode::no_choice);
}

TEST_F(StartDecisions, DrawEachTaskOfAnArrayOnce) {
  config.control_percent = 50;
  question.job.values["SLURM_ARRAY_JOB_ID"] = "7";
  std::set<Action> actions;
  for (int task = 0; task < 8; ++task) {
    question.job.values["SLURM_ARRAY_TASK_ID"] = std::to_string(task);
    const Action action = decide().action;
    EXPECT_EQ(answer.proposals.empty(), action == Action::control);
    EXPECT_EQ(decide().action, action);
    actions.insert(action);
  }
  EXPECT_THAT(actions, ::testing::ElementsAre(Action::control, Action::offered));
}

}  // namespace
}  // namespace sadvise::jobs
