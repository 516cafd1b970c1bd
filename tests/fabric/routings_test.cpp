#include "models/network/routing/routings.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <map>
#include <random>
#include <set>

#include "advisor/decide/nodes/node_choice.hpp"
#include "advisor/decide/slurm_model/best_fit.hpp"
#include "models/network/routing/route_figures.hpp"
#include "tests/fabric/experiments.hpp"
#include "tests/support/errors.hpp"

namespace sadvise::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;
using Method = RoutingMethod;

RouteFigures figures_of(const Topology& topology, Method method, std::optional<SwitchId> root = {}) {
  const Cluster cluster(topology, {});
  return analyse_routes(cluster, *route_fabric(cluster, method, root).routing);
}

Topology express_torus() {
  Topology topology = generated("torus 8x8");
  for (SwitchId id = 0; id < 64; ++id) {
    topology.cables.push_back({{false, id}, (id + 16) % 64});
    topology.cables.push_back({{false, id}, id / 8 * 8 + (id + 2) % 8});
  }
  point_cables_upward(topology);
  return topology;
}

TEST(Routings, GiveTheKnownPathLengthsOfRingsAndTori) {
  const auto row_of = [](const Topology& topology) {
    const RouteFigures legal = figures_of(topology, Method::updown, 0);
    const RouteFigures relayed = figures_of(topology, Method::in_transit, 0);
    return fmt::format("{:.4f} {:.4f} {:.2f}% {:.4f}", legal.mean_hops, relayed.mean_hops,
                       100 * legal.shortest_share, relayed.mean_relays);
  };
  EXPECT_EQ(row_of(generated("torus 6")), "1.9333 1.8000 93.33% 0.0667");
  EXPECT_EQ(row_of(generated("torus 8x8")), "4.5714 4.0635 81.85% 0.1815");
  EXPECT_EQ(row_of(express_torus()), "2.6032 2.5397 93.75% 0.0625");
}

/// A random tree with further cables, some of them parallel. With `is_sparse`, some switches have no node.
Topology random_fabric(std::mt19937& random, bool is_sparse) {
  Topology topology;
  const SwitchId switches = 2 + random() % 14;
  for (SwitchId id = 0; id < switches; ++id) {
    topology.switches.push_back(fmt::format("s{}", id));
    topology.switch_guids.push_back(id + 1);
    if (id > 0) topology.cables.push_back({{false, id}, static_cast<SwitchId>(random() % id)});
    for (auto count = random() % 3 + (is_sparse && id > 1 ? 0 : 1); count > 0; --count) {
      topology.cables.push_back({{true, static_cast<NodeId>(topology.nodes.size())}, id});
      topology.nodes.push_back(fmt::format("n{}", topology.nodes.size()));
    }
  }
  for (auto extra = random() % (2 * switches); extra > 0; --extra) {
    const SwitchId one = random() % switches;
    topology.cables.push_back(
        {{false, one}, static_cast<SwitchId>((one + 1 + random() % (switches - 1)) % switches)});
  }
  point_cables_upward(topology);
  return topology;
}

/// Floyd and Warshall's.
std::vector<std::vector<std::size_t>> distances_in(const Cluster& cluster) {
  const std::size_t size = cluster.switches().size();
  std::vector distance(size, std::vector(size, size));
  for (std::size_t id = 0; id < size; ++id) distance[id][id] = 0;
  for (const Link& link : cluster.links()) {
    if (!link.is_access()) distance[link.from.index][link.to.index] = 1;
  }
  for (std::size_t by = 0; by < size; ++by) {
    for (std::vector<std::size_t>& row : distance) {
      for (std::size_t to = 0; to < size; ++to) row[to] = std::min(row[to], row[by] + distance[by][to]);
    }
  }
  return distance;
}

using Waits = std::set<std::pair<LinkId, LinkId>>;

/// Takes away the waits for links that wait for nothing, until none is left.
bool has_cycle(Waits waits) {
  for (bool shrinks = true; shrinks;) {
    std::set<LinkId> waiting;
    for (const auto& wait : waits) waiting.insert(wait.first);
    shrinks = std::erase_if(waits, [&](const auto& wait) { return !waiting.contains(wait.second); }) > 0;
  }
  return !waits.empty();
}

/// Checks that the path is whole, and notes which links wait for which.
void follow(const Cluster& cluster, const Hops& path, SwitchId from, SwitchId to, Waits& waits) {
  for (std::size_t index = 0; index < path.size(); ++index) {
    ASSERT_EQ(cluster.links()[path[index].link].from, (Endpoint{false, from}));
    from = cluster.links()[path[index].link].to.index;
    if (index > 0 && !path[index].relayed) waits.emplace(path[index - 1].link, path[index].link);
  }
  EXPECT_EQ(from, to);
}

template <class Visit>
void for_all_paths(const GraphRouting& routing, Visit visit) {
  for (SwitchId to = 0; to < routing.shortest_paths().graph().size(); ++to) {
    for (std::size_t lane = 0; lane < routing.lane_shares(to).size(); ++lane) {
      SwitchId from = 0;
      for (const Hops& path : routing.paths_of(to, lane)) visit(from++, to, path);
    }
  }
}

TEST(Routings, AreCompleteAndFreeOfDeadlockOnRandomFabrics) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 100; ++trial) {
    const bool is_sparse = trial % 2 == 1;
    const Cluster cluster(random_fabric(random, is_sparse), {});
    const auto distance = distances_in(cluster);
    const auto root = trial % 3 == 0 ? std::nullopt : std::optional<SwitchId>(random() % distance.size());
    for (const Method method : {Method::updown, Method::in_transit, Method::in_transit_rotation}) {
      SCOPED_TRACE(fmt::format("trial {}, {}", trial, name_of(method)));
      const auto routing = route_fabric(cluster, method, root).routing;
      Waits waits;
      for_all_paths(*routing, [&](SwitchId from, SwitchId to, const Hops& path) {
        follow(cluster, path, from, to, waits);
        EXPECT_TRUE(method == Method::updown || is_sparse || path.size() == distance[from][to]);
        for (const Hop& hop : path) {
          const bool has_host =
              routing->shortest_paths().graph().has_nodes(cluster.links()[hop.link].from.index);
          EXPECT_TRUE(!hop.relayed || (method != Method::updown && has_host));
        }
      });
      EXPECT_FALSE(has_cycle(waits));
      EXPECT_THAT(analyse_routes(cluster, *routing).deadlock_cycle, ::testing::IsEmpty());
    }
  }
}

TEST(Routings, TheDeadlockCheckTellsATorusFromAMesh) {
  for (const char* grid : {"mesh 4x5", "hypercube 4", "torus 3x4"})
    EXPECT_THAT(figures_of(generated(grid), Method::dimension_order).deadlock_cycle, ::testing::IsEmpty())
        << grid;
  EXPECT_EQ(figures_of(generated("torus 5x5"), Method::dimension_order).deadlock_cycle.size(), 5);
  EXPECT_THAT(figures_of(generated("mesh 4x5"), Method::adaptive).deadlock_cycle,
              ::testing::Not(::testing::IsEmpty()));
  EXPECT_THAT(figures_of(generated("fat-tree 4x2"), Method::adaptive).deadlock_cycle, ::testing::IsEmpty());
}

TEST(Routings, DimensionOrderTurnsOnce) {
  const Network network = routed("mesh 3x3", Method::dimension_order);
  for (NodeId from = 0; from < 9; ++from) {
    // With a side of 3, a node that is 2 away in both dimensions has one way, along the edge.
    const Route route = network.route(from, 8 - from);
    for (const auto& [link, share] : route) {
      EXPECT_EQ(share, 1);
      EXPECT_TRUE(from % 2 == 1 || network.cluster.name_of(network.cluster.links()[link].to) != "s4");
    }
  }
  EXPECT_THAT(error_of([] { routed("irregular 16", Method::dimension_order); }),
              HasSubstr("not a whole torus"));
}

TEST(Routings, TheChosenRootKeepsAllOfAFatTreesWidth) {
  EXPECT_NEAR(figures_of(generated("fat-tree 4x4x4x4 nodes=4"), Method::updown).throughput_bound, 1, 1e-9);
  // A leaf's 8 nodes send 56/63 of their traffic over its 4 uplinks, or over one if a spine is the root.
  const Topology tapered = generated("fat-tree 8x4 nodes=8");
  EXPECT_NEAR(figures_of(tapered, Method::updown).throughput_bound, 4 / (8 * 56.0 / 63), 1e-9);
  EXPECT_NEAR(figures_of(tapered, Method::updown, 8).throughput_bound, 1 / (8 * 56.0 / 63), 1e-9);
}

TEST(Routings, SpreadOverWholePathsAndNotHopByHop) {
  // Of the three shortest paths across a mesh of 2 by 3, two start along its length.
  const Network network = routed("mesh 2x3", Method::adaptive);
  std::map<std::string, double> into;
  for (const auto& [link, share] : network.route(0, 5))
    into[network.cluster.name_of(network.cluster.links()[link].to)] += share;
  EXPECT_NEAR(into["s1"], 2.0 / 3, 1e-9);
  EXPECT_NEAR(into["s3"], 1.0 / 3, 1e-9);
}

TEST(Routings, TheEvaluatorAndTheReportAgreeWithRoutingEachPair) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 40; ++trial) {
    Topology topology = random_fabric(random, true);
    const bool has_two_adapters = trial % 8 >= 4;
    if (has_two_adapters) topology.cables.push_back({{true, 0}, 1});
    const Method method = std::array{Method::updown, Method::adaptive, Method::in_transit,
                                     Method::in_transit_rotation}[trial % 4];
    if (has_two_adapters && uses_relays(method)) continue;
    const Network network = Network::from_topology(topology, {2, 1, 1}, {method});
    Placement all;
    std::vector<double> expected(network.cluster.links().size());
    for (NodeId from = 0; from < topology.nodes.size(); ++from) {
      all.node_of_rank.push_back(from);
      for (NodeId to = 0; to < topology.nodes.size(); ++to) {
        for (const auto& [link, share] : network.route(from, to)) expected[link] += share;
      }
    }
    EXPECT_THAT(link_bytes(network, all, PatternTraffic{Pattern::alltoall, all.ranks()}),
                Pointwise(DoubleNear(1e-6), expected))
        << trial;
    if (has_two_adapters) continue;
    for (double& load : expected) load /= all.ranks() - 1;
    EXPECT_THAT(analyse_routes(network.cluster, dynamic_cast<const GraphRouting&>(*network.routing)).loads,
                Pointwise(DoubleNear(1e-6), expected))
        << trial;
  }
}

TEST(Routings, NodesCanBeChosenOnAnyFabric) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 60; ++trial) {
    const Network network = Network::from_topology(random_fabric(random, true), {},
                                                   {parse_named<Method>(names_of(Method{})[trial % 7])});
    NodeQuery query{.traffic = PatternTraffic{parse_named<Pattern>(names_of(Pattern{})[trial % 6])},
                    .reorder = Level::fast};
    for (NodeId node = 0; node < network.cluster.nodes().size(); ++node) query.candidates.push_back(node);
    query.nodes = 1 + random() % query.candidates.size();
    const NodeChoice choice = choose_nodes(network, query);
    EXPECT_EQ(choice.advised.placement.nodes().size(), query.nodes) << trial;
    EXPECT_EQ(choice.baseline.placement.nodes().size(), query.nodes) << trial;
    EXPECT_LE(choice.advised.seconds.value, choice.baseline.seconds.value) << trial;
  }
}

TEST(Routings, AChoiceThatDoesNotFitFallsBackAndSaysWhy) {
  const Topology topology = generated("irregular 8");
  const Network without_tables = Network::from_topology(topology, {}, {Method::imported});
  EXPECT_EQ(without_tables.choice.method, Method::adaptive);
  EXPECT_THAT(without_tables.routing_warning, HasSubstr("no forwarding tables"));
  const Network lost_root = Network::from_topology(topology, {}, {Method::updown, "gone"});
  EXPECT_EQ(lost_root.choice.method, Method::updown);
  EXPECT_THAT(lost_root.routing_warning, HasSubstr("routing_root gone is no switch"));
  const Topology forest{{"a", "b"}, {"left", "right"}, {{{true, 0}, 0}, {{true, 1}, 1}}};
  EXPECT_THAT(Network::from_topology(forest, {}, {Method::updown}).routing_warning,
              HasSubstr("tree routing stands in for updown: cannot route the fabric: it is split"));
}

}  // namespace
}  // namespace sadvise::testing
