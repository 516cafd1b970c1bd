#include <gmock/gmock.h>

#include <map>

#include "models/network/graph/network.hpp"
#include "tests/support/clusters.hpp"

namespace sadvise {
namespace {

using Shares = std::map<std::string, double>;

Shares shares_between(const Network& network, NodeId from, NodeId to) {
  Shares shares;
  for (const auto& [id, share] : network.route(from, to)) {
    const Link& link = network.cluster.links()[id];
    shares[network.cluster.name_of(link.from) + ">" + network.cluster.name_of(link.to)] += share;
  }
  return shares;
}

TEST(Routing, StaysBelowTheNearestCommonSwitch) {
  const auto network = Network::from_topology(testing::two_level_tree({2, 2}));
  EXPECT_EQ(shares_between(network, 0, 0), Shares{});
  EXPECT_EQ(shares_between(network, 0, 1), (Shares{{"n1>leaf1", 1}, {"leaf1>n2", 1}}));
  EXPECT_EQ(shares_between(network, 3, 0),
            (Shares{{"n4>leaf2", 1}, {"leaf2>spine", 1}, {"spine>leaf1", 1}, {"leaf1>n1", 1}}));
}

TEST(Routing, SpreadsOverTheSpinesOfAFatTree) {
  Topology topology = testing::two_level_tree({1, 1});
  topology.switches.emplace_back("other");
  topology.cables.push_back({{false, 0}, 3});
  topology.cables.push_back({{false, 1}, 3});
  EXPECT_EQ(shares_between(Network::from_topology(topology), 0, 1), (Shares{{"n1>leaf1", 1},
                                                                            {"leaf1>spine", 0.5},
                                                                            {"leaf1>other", 0.5},
                                                                            {"spine>leaf2", 0.5},
                                                                            {"other>leaf2", 0.5},
                                                                            {"leaf2>n2", 1}}));
}

TEST(Routing, UsesBothRailsOfANodeWithTwoAdapters) {
  const Topology rails{
      {"a", "b"}, {"left", "right"}, {{{true, 0}, 0}, {{true, 0}, 1}, {{true, 1}, 0}, {{true, 1}, 1}}};
  EXPECT_EQ(shares_between(Network::from_topology(rails), 0, 1),
            (Shares{{"a>left", 0.5}, {"a>right", 0.5}, {"left>b", 0.5}, {"right>b", 0.5}}));
}

TEST(Routing, NamesNodesThatNoSwitchJoins) {
  const auto forest =
      Network::from_topology({{"a", "b"}, {"left", "right"}, {{{true, 0}, 0}, {{true, 1}, 1}}});
  EXPECT_THAT([&] { forest.route(0, 1); },
              ::testing::ThrowsMessage<Error>(::testing::HasSubstr("from a to b")));
}

TEST(Cluster, NumbersNodesLikeSlurmsTable) {
  const Cluster cluster({{"n10", "n9", "m11"}, {"leaf"}, {{{true, 0}, 0}, {{true, 1}, 0}, {{true, 2}, 0}}},
                        {});
  EXPECT_THAT(cluster.names_of({0, 1, 2}), ::testing::ElementsAre("m11", "n9", "n10"));
}

}  // namespace
}  // namespace sadvise
