#include "advisor/decide/nodes/steering.hpp"

#include <gmock/gmock.h>

#include "advisor/decide/nodes/background_load.hpp"
#include "advisor/decide/nodes/suspect_tier.hpp"
#include "advisor/formats/config/slurm_options.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "tests/support/clusters.hpp"

namespace sadvise {
namespace {

using ::testing::ElementsAre;

/// Three leaves of four idle nodes, where n2 has a slow adapter and is known for it.
class Site : public ::testing::Test {
 protected:
  Site() {
    for (const Node& node : network.cluster.nodes())
      snapshot.nodes.push_back(
          {.name = node.name, .weight = 10, .cpus = 4, .memory_mb = 4000, .partitions = {"main"}});
    testing::set_uplink_rate(network, "n2", 6.25);
    suspect("n2", 4);
  }

  void suspect(const std::string& name, double slowdown) {
    Node& node = network.cluster.node(*network.cluster.find_node(name));
    node.verdict = Verdict::suspect;
    node.slowdown = Estimate{slowdown};
  }

  template <class Field, class Value>
  void set(const char* hostlist, Field SlurmNode::*field, const Value& value) {
    for (const NodeId id : network.cluster.ids_of(expand_hostlist(hostlist)))
      snapshot.nodes[id].*field = value;
  }

  Steering plan(const SlurmOptions& options = {{"nodes", "4"}}) {
    return plan_steering(network, snapshot, read_request(options), {}, policy);
  }

  /// The leased nodes, or else the reason's code.
  std::string outcome(const SlurmOptions& options = {{"nodes", "4"}}) {
    const Steering steering = plan(options);
    return steering.lease.empty() ? std::string(name_of(steering.reason.code)) : names_in(steering.lease);
  }

  static std::string names_in(const std::vector<WeightChange>& changes) {
    std::vector<std::string> names;
    names.reserve(changes.size());
    for (const WeightChange& change : changes) names.push_back(change.node);
    return compress_hostlist(names);
  }

  SuspectTier tier(double max_share = 0.1) {
    return plan_suspect_tier(network.cluster, snapshot, {policy.changeable_partitions, max_share});
  }

  using Names = std::vector<std::string>;
  Network network = Network::from_topology(testing::two_level_tree({4, 4, 4}), testing::lab_defaults);
  Snapshot snapshot{
      .topology_plugin = "topology/tree", .memory_is_allocated = true, .partitions = {{"main", true}}};
  SteeringPolicy policy{{"main"}};
};

TEST_F(Site, LeasesHealthyNodesAtOneBelowTheirWeight) {
  const Steering steering = plan();
  EXPECT_EQ(steering.reason.code, ReasonCode::avoids_suspect);
  EXPECT_EQ(names_in(steering.lease), "n[5-8]");
  EXPECT_EQ(steering.lease.front(), (WeightChange{"n5", 10, 9}));
  EXPECT_THAT(steering.choice->baseline.placement.node_of_rank, ElementsAre(0, 1, 2, 3));
}

TEST_F(Site, LeavesAloneWhatItCannotImproveOrPredict) {
  EXPECT_EQ(outcome({{"nodes", "4"}, {"exclude", "n2"}}), "no_clear_gain");
  EXPECT_EQ(outcome({{"nodes", "12"}}), "no_clear_gain");
  EXPECT_EQ(outcome({{"nodes", "13"}}), "must_wait");
  EXPECT_EQ(outcome({{"ntasks", "4"}}), "one_node");
  EXPECT_EQ(outcome({{"nodes", "4"}, {"nodelist", ""}}), "own_node_list");
  EXPECT_EQ(outcome({{"nodes", "4"}, {"partition", "ghost"}}), "partition_unavailable");
  EXPECT_EQ(outcome({{"nodes", "4"}, {"partition", "main,other"}}), "several_partitions");
  snapshot.topology_plugin = "topology/none";
  EXPECT_EQ(outcome(), "n[5-8]");
  snapshot.topology_plugin = "topology/block";
  EXPECT_EQ(outcome(), "topology_plugin");
  snapshot.topology_plugin = "topology/tree";
  snapshot.partitions.front().own_topology_plugin = "topology/tree";
  EXPECT_EQ(outcome(), "topology_plugin");
}

TEST_F(Site, LeasesOnlyNodesThatCanRunTheJob) {
  set("n[1-12]", &SlurmNode::features, Names{"ib"});
  set("n[1-12]", &SlurmNode::gres, "gpu:a100:2(S:0)");
  const Snapshot uniform = snapshot;
  const auto lease_with = [&](const std::string& option, const std::string& value) {
    std::string leased = outcome({{"nodes", "4"}, {"ntasks-per-node", "2"}, {option, value}});
    snapshot = uniform;
    return leased;
  };
  EXPECT_EQ(lease_with("exclude", "n6"), "n[9-12]");
  set("n6", &SlurmNode::features, Names{"eth"});
  EXPECT_EQ(lease_with("constraint", "ib|opa"), "n[9-12]");
  set("n6", &SlurmNode::gres, "gpu:v100:2");
  EXPECT_EQ(lease_with("gres", "gres:gpu:a100:1"), "n[9-12]");
  set("n6", &SlurmNode::gres, "gpu:a100:1");
  EXPECT_EQ(lease_with("gpus-per-task", "1"), "n[9-12]");
  set("n6", &SlurmNode::memory_mb, 2000);
  EXPECT_EQ(lease_with("mem-per-cpu", "1500"), "n[9-12]");
  set("n6", &SlurmNode::cpus, 2);
  EXPECT_EQ(lease_with("cpus-per-task", "2"), "n[9-12]");
  set("n6", &SlurmNode::threads_per_core, 4);
  EXPECT_EQ(lease_with("ntasks-per-core", "1"), "n[9-12]");
  set("n[1-5,7-12]", &SlurmNode::sockets, 2);
  EXPECT_EQ(lease_with("ntasks-per-socket", "1"), "n[9-12]");
  set("n[1-5,7-12]", &SlurmNode::temporary_disk_mb, 2048);
  EXPECT_EQ(lease_with("tmp", "2G"), "n[9-12]");
  EXPECT_EQ(lease_with("gres-flags", ""), "n[5-8]");
  set("n6", &SlurmNode::partitions, Names{"main", "shadowed"});
  EXPECT_EQ(lease_with("time", ""), "n[9-12]");
  set("n6", &SlurmNode::occupancy, Occupancy::completing);
  EXPECT_EQ(lease_with("time", ""), "n[9-12]");
}

TEST_F(Site, DerivesTheNodeCountOnlyFromEqualNodes) {
  EXPECT_EQ(outcome({{"ntasks", "16"}}), "n[5-8]");
  EXPECT_EQ(outcome({{"ntasks", "8"}, {"ntasks-per-node", "2"}}), "n[5-8]");
  set("n12", &SlurmNode::cpus, 8);
  EXPECT_EQ(outcome({{"ntasks", "16"}}), "shape_not_fixed");
}

TEST_F(Site, DoesNotMoveAJobFromSharedNodesToWholeOnes) {
  set("n1", &SlurmNode::occupancy, Occupancy::shared);
  set("n1", &SlurmNode::allocated_cpus, 3);
  EXPECT_EQ(outcome(), "shared_nodes");
  EXPECT_EQ(outcome({{"nodes", "3"}, {"cpus-per-task", "2"}}), "n[5-7]");
  EXPECT_EQ(outcome({{"nodes", "3"}, {"exclusive", "exclusive"}}), "n[5-7]");
}

TEST_F(Site, ExpectsSlurmToTakeCompletingNodes) {
  set("n[1-4]", &SlurmNode::occupancy, Occupancy::completing);
  EXPECT_EQ(outcome(), "n[5-8]");
}

TEST_F(Site, StaysInTheLightestClassesThatFit) {
  set("n[5-12]", &SlurmNode::weight, 20);
  EXPECT_EQ(outcome(), "no_clear_gain");
  set("n[1-3]", &SlurmNode::weight, 20);
  const Steering steering = plan();
  EXPECT_EQ(steering.lease.size(), 3);
  EXPECT_THAT(steering.choice->advised.placement.node_of_rank,
              ::testing::AllOf(::testing::Contains(3), ::testing::Not(::testing::Contains(1))));
}

TEST_F(Site, NeverWritesAWeightThatMeansSomethingElse) {
  snapshot.nodes.push_back({.name = "not-in-the-topology", .weight = 9, .partitions = {"main"}});
  EXPECT_EQ(outcome(), "adjacent_weight_class");
  set("n[1-12]", &SlurmNode::weight, 0);
  EXPECT_EQ(outcome(), "weight_zero");
}

TEST_F(Site, YieldsToAJobThatWaitsForThoseNodes) {
  snapshot.jobs.push_back({.partitions = {"main"}, .state = "PENDING", .eligible = false});
  snapshot.jobs.push_back({.partitions = {"other"}, .state = "PENDING", .eligible = true});
  EXPECT_EQ(outcome(), "n[5-8]");
  snapshot.jobs.front().eligible = true;
  EXPECT_EQ(outcome(), "job_waiting");
}

TEST_F(Site, YieldsToAHeldOrDeferredJobThatALeaseWouldHarm) {
  SlurmJob& job = snapshot.jobs.emplace_back(
      SlurmJob{.partitions = {"main"}, .state = "PENDING", .wants_switches = true});
  EXPECT_EQ(outcome(), "job_may_start");
  job.wants_switches = false;
  job.has_flexible_shape = true;
  job.earliest_start = snapshot.taken_at + 5;
  EXPECT_EQ(outcome(), "job_may_start");
  job.earliest_start = snapshot.taken_at + 30;
  EXPECT_EQ(outcome(), "n[5-8]");
  policy.snapshot_age = std::chrono::seconds(25);
  EXPECT_EQ(outcome(), "job_may_start");
  job.partitions = {"other"};
  EXPECT_EQ(outcome(), "n[5-8]");
}

TEST_F(Site, UnderALimitOnNodesNoWeightOutranksANodeThatAJobCouldShare) {
  set("n12", &SlurmNode::occupancy, Occupancy::shared);
  EXPECT_EQ(outcome(), "n[5-8]");
  snapshot.node_limits = NodeLimits::some;
  EXPECT_EQ(outcome(), "shared_nodes");
  EXPECT_EQ(outcome({{"nodes", "4"}, {"exclusive", "exclusive"}}), "n[5-8]");
  EXPECT_EQ(names_in(tier().demoted), "n2");
  set("n2", &SlurmNode::occupancy, Occupancy::shared);
  EXPECT_EQ(tier().undemoted.at(0).reason.code, ReasonCode::shared_nodes);
}

TEST_F(Site, NeedsNoLeaseWhereTheTierDoesTheWork) {
  policy.demoted_nodes = {"n2"};
  EXPECT_EQ(outcome(), "no_clear_gain");
  EXPECT_EQ(outcome({{"nodes", "12"}}), "no_choice");
}

TEST_F(Site, RunningJobsLoadTheUplinksThatTheyCross) {
  snapshot.jobs.push_back({.key = {.id = 7}, .state = "RUNNING", .nodes = {"n1", "n5", "ghost"}});
  snapshot.jobs.push_back({.state = "RUNNING", .nodes = {"n9", "n10"}});
  const auto uplink = [&](SwitchId leaf) { return network.cluster.switches()[leaf].uplinks.front(); };
  EXPECT_GT(background_load(network.cluster, snapshot.jobs)[uplink(0)], 0);
  EXPECT_EQ(background_load(network.cluster, snapshot.jobs)[uplink(2)], 0);
}

TEST_F(Site, TheTierHoldsTheSlowestSuspectsUpToItsCap) {
  suspect("n1", 2);
  suspect("n9", 8);
  EXPECT_THAT(tier().demoted, ElementsAre(WeightChange{"n9", 10, 11}));
  EXPECT_EQ(names_in(tier(0.2).demoted), "n[9,2]");
  EXPECT_EQ(tier(0.2).undemoted.at(0).reason.code, ReasonCode::tier_full);
}

TEST_F(Site, TheTierGivesWayToOtherClassesPartitionsAndSwitchesJobs) {
  const auto undemoted = [&] { return name_of(tier().undemoted.at(0).reason.code); };
  snapshot.jobs.push_back({.partitions = {"main"}, .state = "PENDING", .eligible = true});
  EXPECT_EQ(names_in(tier().demoted), "n2");
  snapshot.jobs.front().wants_switches = true;
  EXPECT_EQ(undemoted(), "switches_job_waiting");
  set("n12", &SlurmNode::weight, 11);
  EXPECT_EQ(undemoted(), "adjacent_weight_class");
  set("n2", &SlurmNode::partitions, Names{"main", "shadowed"});
  EXPECT_EQ(undemoted(), "partition_not_applied");
}

}  // namespace
}  // namespace sadvise
