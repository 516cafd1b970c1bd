#include "advisor/decide/replay/replay_network.hpp"

#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "advisor/decide/nodes/background_load.hpp"
#include "advisor/decide/nodes/steering.hpp"
#include "advisor/decide/replay/replay_queue.hpp"
#include "advisor/decide/slurm_model/best_fit.hpp"
#include "tests/support/clusters.hpp"

// The replay's shortcuts, against the daemon's own code.

namespace sadvise {
namespace {

constexpr std::size_t drawn_nodes = 48;

/// Thin uplinks, a few unequal or slow nodes, and figures that are known to 3% for some seeds.
Network drawn_network(std::mt19937& random) {
  Network network =
      Network::from_topology(testing::two_level_tree({8, 8, 8, 8, 8, 8}), {.uplink_mb_s = 12500});
  for (int count = 0; count < 4; ++count) {
    Node& node = network.cluster.node(random() % drawn_nodes);
    testing::set_uplink_rate(network, node.name, 12500 * std::array{0.25, 0.8, 1.05}[random() % 3]);
    if (random() % 3 == 0) node.verdict = Verdict::suspect;
  }
  const double precision = random() % 2 == 0 ? 0.03 : 0.25;
  for (LinkId id = 0; id < network.cluster.links().size(); ++id) {
    Figure& per_byte = network.cluster.link(id).seconds_per_byte;
    per_byte.uncertainty = precision * per_byte.value;
  }
  return network;
}

TEST(ReplayNetwork, KeepsTheLoadOfTheRunningJobsAndLeavesNoneBehind) {
  std::mt19937 random(1);
  const Network network = drawn_network(random);
  ReplayNetwork replayed(network);
  std::vector<SlurmJob> running;
  std::vector<std::vector<LinkLoad>> flows;
  for (const std::vector<NodeId>& nodes :
       std::vector<std::vector<NodeId>>{{0, 1}, {2, 9, 17, 18}, {3, 4, 5, 10, 11, 30, 40}}) {
    flows.push_back(replayed.add_job(nodes));
    running.push_back({.state = "RUNNING", .nodes = network.cluster.names_of(nodes)});
  }
  const auto load = [&] { return std::vector(replayed.background().begin(), replayed.background().end()); };
  EXPECT_GT(std::ranges::max(load()), 0);
  EXPECT_THAT(load(), ::testing::Pointwise(::testing::DoubleNear(1e-9), background_load(network, running)));
  for (const auto& of_job : flows) replayed.remove_job(of_job);
  EXPECT_THAT(load(), ::testing::Each(0.0));
}

TEST(ReplayNetwork, SkipsOnlySearchesThatFindNoClearGain) {
  std::size_t skipped = 0;
  std::size_t gains = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    const Network network = drawn_network(random);
    std::vector<NodeId> nodes(drawn_nodes);
    std::iota(nodes.begin(), nodes.end(), 0);
    std::ranges::shuffle(nodes, random);
    ReplayNetwork replayed(network);
    replayed.add_job({nodes.begin(), nodes.begin() + 12});
    const NodeChoice choice =
        replayed.search({.nodes = 2 + random() % 10, .candidates = {nodes.begin() + 12, nodes.end()}});
    const std::vector<NodeId> baseline = choice.baseline.placement.nodes();
    const bool may_gain = replayed.may_gain(baseline, replayed.predict(baseline));
    EXPECT_TRUE(may_gain || !choice.clear_gain) << "seed " << seed;
    skipped += may_gain ? 0 : 1;
    gains += choice.clear_gain ? 1 : 0;
  }
  EXPECT_GT(skipped, 30);
  EXPECT_GT(gains, 30);
}

/// Starts the jobs one after another on an empty cluster, as the daemon and Slurm would.
ReplayFigures steer_with_the_daemons_planner(const ReplayInput& input, bool suspect_tier) {
  const Cluster& cluster = input.network.cluster;
  Snapshot snapshot{.topology_plugin = "topology/tree", .partitions = {{"main", true}}};
  SteeringPolicy policy{{"main"}};
  std::vector<FreeNode> free;
  for (const Node& node : cluster.nodes()) {
    const bool is_demoted = suspect_tier && node.verdict == Verdict::suspect;
    if (is_demoted) policy.demoted_nodes.insert(node.name);
    free.push_back({static_cast<NodeId>(free.size()), is_demoted ? 11U : 10U});
    snapshot.nodes.push_back({.name = node.name, .weight = 10, .partitions = {"main"}});
  }
  ReplayFigures figures;
  for (const ReplayJob& job : input.jobs) {
    const Steering steering = plan_steering(input.network, snapshot, {.nodes = job.nodes}, {}, policy);
    const std::vector<NodeId> nodes = steering.lease.empty() ? best_fit(cluster, free, job.nodes)
                                                             : steering.choice->advised.placement.nodes();
    figures.steered += steering.lease.empty() ? 0 : 1;
    const std::vector<double> load = background_load(input.network, snapshot.jobs);
    figures.communication_seconds +=
        predict_seconds(input.network, Placement{nodes}, PatternTraffic{}, load).value / input.jobs.size();
    for (const NodeId id : nodes) snapshot.nodes[id].occupancy = Occupancy::full;
    std::erase_if(free, [&](const FreeNode& node) { return std::ranges::binary_search(nodes, node.id); });
    snapshot.jobs.push_back({.state = "RUNNING", .nodes = cluster.names_of(nodes)});
  }
  return figures;
}

TEST(ReplayNetwork, LeasesAreThoseOfTheDaemonsPlanner) {
  std::size_t steered = 0;
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    ReplayInput input{.network = drawn_network(random),
                      .slowdowns = std::vector(drawn_nodes, 1.0),
                      .partitions_of_node = std::vector(drawn_nodes, std::vector<std::uint32_t>{0}),
                      .partitions = 1};
    for (std::uint32_t left = drawn_nodes; left >= 2; left -= input.jobs.back().nodes)
      input.jobs.push_back(
          {.seconds = 1, .limit = 1, .nodes = std::min<std::uint32_t>(left, 2 + random() % 10)});
    const bool suspect_tier = seed % 2 == 0;
    const ReplayFigures expected = steer_with_the_daemons_planner(input, suspect_tier);
    const ReplayFigures figures = run_queue(input, {.placement = true, .suspect_tier = suspect_tier});
    EXPECT_EQ(figures.steered, expected.steered) << "seed " << seed;
    EXPECT_NEAR(figures.communication_seconds, expected.communication_seconds, 1e-12) << "seed " << seed;
    steered += figures.steered;
  }
  EXPECT_GT(steered, 30);
}

}  // namespace
}  // namespace sadvise
