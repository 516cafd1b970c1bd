#include "models/schedules/evaluator.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "models/schedules/algorithms.hpp"
#include "models/schedules/halo_grid.hpp"
#include "models/schedules/pricer.hpp"
#include "tests/support/clusters.hpp"

namespace sadvise {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::Pointwise;

constexpr std::uint64_t megabyte = 1000000;
/// A megabyte on one of the lab's access links.
constexpr double link_seconds = 0.04;

Network lab() { return Network::from_topology(testing::two_level_tree({4, 4, 4}), testing::lab_defaults); }

Placement first_nodes(std::size_t count, std::size_t tasks_per_node = 1) {
  std::vector<NodeId> nodes(count);
  std::iota(nodes.begin(), nodes.end(), 0);
  return Placement::blocks(nodes, tasks_per_node);
}

double ring_seconds(const Network& network, const Placement& placement, BackgroundLoad background = {}) {
  return predict_seconds(network, placement, PatternTraffic{Pattern::ring, megabyte}, background).value;
}

TEST(Evaluator, OneMessageFollowsTheLmoFormula) {
  Network network = lab();
  network.cluster.node(0).fixed_delay_seconds = {10e-6, 1e-6};
  network.cluster.node(0).seconds_per_byte = {1e-9};
  network.cluster.node(4).fixed_delay_seconds = {20e-6};
  network.cluster.node(4).seconds_per_byte = {2e-9};
  const Estimate seconds = predict_seconds(network, {{0, 4}}, TrafficMatrix{2, {{0, 1, 1e4}}});
  EXPECT_NEAR(seconds.value, 10e-6 + 4 * 25e-6 + 20e-6 + 1e4 * (1e-9 + 40e-9 + 2e-9), 1e-12);
  EXPECT_NEAR(seconds.uncertainty, 1e-6 + 0.25 * (4 * 25e-6 + 1e4 * 40e-9), 1e-12);
}

TEST(Evaluator, FlowsShareAnUplink) {
  EXPECT_NEAR(ring_seconds(lab(), first_nodes(8)), link_seconds, 1e-3);
  EXPECT_NEAR(ring_seconds(lab(), {{0, 4, 1, 5, 2, 6, 3, 7}}), 2 * link_seconds, 1e-3);
}

TEST(Evaluator, OtherJobsCountOnlyOnTheLinksInUse) {
  const Network network = lab();
  std::vector<double> background(network.cluster.links().size());
  background[network.cluster.switches()[0].uplinks.front()] = 5;
  EXPECT_NEAR(ring_seconds(network, first_nodes(8), background), 3 * link_seconds, 1e-3);
  EXPECT_NEAR(ring_seconds(network, first_nodes(4), background), link_seconds, 1e-3);
}

TEST(Evaluator, WormholeQueueingCountsEveryBusyLinkOfARoute) {
  const auto seconds = [](CongestionModel congestion, std::size_t busy_links) {
    const Network network =
        Network::from_topology(testing::two_level_tree({1, 1}), {0, 25, 25}, {.congestion = congestion});
    std::vector<double> background(network.cluster.links().size());
    const Route route = network.route(0, 1);
    for (std::size_t index = 0; index < busy_links; ++index) background[route[index].link] = 0.2;
    return predict_seconds(network, {{0, 1}}, TrafficMatrix{2, {{0, 1, megabyte}}}, background).value;
  };
  EXPECT_NEAR(seconds(CongestionModel::wormhole, 0), link_seconds, 1e-9);
  // One link is a processor-sharing queue.
  EXPECT_NEAR(seconds(CongestionModel::wormhole, 1), link_seconds / (1 - 0.2), 1e-4);
  EXPECT_GT(seconds(CongestionModel::wormhole, 4), 1.3 * seconds(CongestionModel::wormhole, 1));
  EXPECT_EQ(seconds(CongestionModel::fair, 4), seconds(CongestionModel::fair, 1));
}

TEST(Evaluator, RanksOfANodeShareItsAdapter) {
  EXPECT_NEAR(ring_seconds(lab(), first_nodes(2, 4)), link_seconds, 1e-3);
  EXPECT_NEAR(ring_seconds(lab(), {{0, 1, 0, 1, 0, 1, 0, 1}}), 4 * link_seconds, 1e-3);
}

TEST(Evaluator, OneSlowAdapterSlowsEveryPattern) {
  Network slow = lab();
  testing::set_uplink_rate(slow, "n1", 25.0 / 4);
  for (const char* name : names_of(Pattern{})) {
    const PatternTraffic traffic{parse_named<Pattern>(name), megabyte};
    const double healthy = predict_seconds(lab(), first_nodes(4), traffic).value;
    EXPECT_NEAR(predict_seconds(slow, first_nodes(4), traffic).value / healthy, 4, 0.1) << name;
  }
}

TEST(Evaluator, RefusesTrafficItCannotRoute) {
  EXPECT_THROW(predict_seconds(lab(), first_nodes(2), TrafficMatrix{3, {{0, 2, 1}}}), Error);
  const Network islands = Network::from_topology({{"a", "b"}, {"s", "t"}, {{{true, 0}, 0}, {{true, 1}, 1}}});
  EXPECT_THROW(predict_seconds(islands, first_nodes(2), PatternTraffic{Pattern::alltoall, megabyte}), Error);
}

/// Twelve leaves. Some hang on the top switch, the others in pods of two parallel switches.
Topology uneven_fat_tree(std::mt19937& random) {
  Topology topology{.switches = {"top", "a1", "a2", "b1", "b2"}};
  for (SwitchId middle = 1; middle <= 4; ++middle) topology.cables.push_back({{false, middle}, 0});
  const std::vector<std::vector<SwitchId>> parents{{0}, {1, 2}, {3, 4}};
  for (SwitchId leaf = 5; leaf < 17; ++leaf) {
    topology.switches.push_back(std::to_string(leaf));
    for (const SwitchId parent : parents[random() % 3]) topology.cables.push_back({{false, leaf}, parent});
    for (int count = 0; count < 3; ++count) {
      topology.cables.push_back({{true, static_cast<NodeId>(topology.nodes.size())}, leaf});
      topology.nodes.push_back(std::to_string(topology.nodes.size()));
    }
  }
  return topology;
}

TEST(Evaluator, AllPairsSummedPerSwitchEqualsRoutingEachPair) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 30; ++trial) {
    const Network network = Network::from_topology(uneven_fat_tree(random));
    Placement placement;
    for (int rank = 0; rank < 2 + trial; ++rank) placement.node_of_rank.push_back(random() % 36);
    std::vector<double> expected(network.cluster.links().size());
    for (const NodeId from : placement.node_of_rank) {
      for (const NodeId to : placement.node_of_rank) {
        for (const LinkShare& used : network.route(from, to)) expected[used.link] += used.share * megabyte;
      }
    }
    const PatternTraffic traffic{Pattern::alltoall, megabyte * placement.ranks()};
    EXPECT_THAT(link_bytes(network, placement, traffic), Pointwise(DoubleNear(1e-3), expected));
  }
}

TEST(Evaluator, SharedHalvesOfRoutesEqualRoutingEachPair) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 30; ++trial) {
    Topology topology = uneven_fat_tree(random);
    if (trial % 3 == 1) topology.cables.push_back({{false, 5}, 3});  // a leaf with a parent of another pod
    if (trial % 3 == 2) topology.cables.push_back({{true, 0}, 9});   // a node on two leaves
    const Network network = Network::from_topology(topology);
    TrafficMatrix matrix{36};
    std::vector<double> expected(network.cluster.links().size());
    for (int count = 0; count < 100; ++count) {
      const Transfer transfer{static_cast<Rank>(random() % 36), static_cast<Rank>(random() % 36),
                              1.0 + random() % 100};
      matrix.transfers.push_back(transfer);
      for (const LinkShare& used : network.route(transfer.from, transfer.to))
        expected[used.link] += used.share * transfer.bytes;
    }
    EXPECT_THAT(link_bytes(network, first_nodes(36), matrix), Pointwise(DoubleNear(1e-6), expected)) << trial;
  }
}

TEST(Evaluator, AHaloSendsSixMessagesARank) {
  EXPECT_THAT(halo_grid(12), ElementsAre(3, 2, 2));
  EXPECT_THAT(halo_grid(256), ElementsAre(8, 8, 4));
  EXPECT_THAT(halo_grid(7), ElementsAre(7, 1, 1));
  const Network network = lab();
  const auto bytes = link_bytes(network, first_nodes(12), PatternTraffic{Pattern::halo3d, 1});
  EXPECT_EQ(bytes[network.cluster.nodes()[5].uplinks.front()], 6);
  EXPECT_EQ(bytes[network.cluster.switches()[0].uplinks.front()], 8);  // a leaf holds one plane
}

}  // namespace
}  // namespace sadvise
