#include <fmt/core.h>
#include <gmock/gmock.h>

#include "models/network/routing/route_figures.hpp"
#include "models/network/routing/routings.hpp"
#include "tests/fabric/experiments.hpp"

namespace sadvise::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::Pointwise;

/// Each host is listed by the switches that its adapters are on. One cable joins the two switches.
double bound_of(const std::vector<std::vector<SwitchId>>& hosts) {
  Topology topology{{}, {"A", "B"}, {{{false, 0}, 1, 12500}}, {1, 2}};
  for (NodeId id = 0; id < hosts.size(); ++id) {
    topology.nodes.push_back(fmt::format("n{}", id));
    for (const SwitchId at : hosts[id]) topology.cables.push_back({{true, id}, at, 12500});
  }
  const Cluster cluster(topology, {});
  return analyse_routes(cluster, *route_fabric(cluster, RoutingMethod::adaptive).routing).throughput_bound;
}

TEST(RouteFigures, AHostSendsAllItCanAndNothingToItself) {
  for (const std::size_t hosts : {2, 4, 8})
    EXPECT_NEAR(bound_of(std::vector(hosts, std::vector<SwitchId>{0, 1})), 2.0 / hosts, 1e-9) << hosts;
  EXPECT_NEAR(bound_of({{0, 0, 0, 0}, {1}}), 0.25, 1e-9);
  EXPECT_NEAR(bound_of({{0, 0, 0, 0}, {0}}), 0.25, 1e-9);
  EXPECT_EQ(bound_of({{0, 1}}), 1);
}

/// With the routes that advice takes, for one pair of adapters after another.
std::vector<double> loads_pair_by_pair(const Cluster& cluster, const Routing& routing) {
  const std::vector<Link>& links = cluster.links();
  std::vector<double> loads(links.size());
  for (const Node& sender : cluster.nodes()) {
    std::vector<LinkId> receivers;
    double their_mb_s = 0;
    for (const Node& other : cluster.nodes()) {
      if (&other != &sender) receivers.insert(receivers.end(), other.uplinks.begin(), other.uplinks.end());
    }
    for (const LinkId in : receivers) their_mb_s += links[in].nominal_mb_s;
    for (const LinkId out : sender.uplinks) {
      for (const LinkId in : receivers) {
        const Inflow inflow{links[out].to.index,
                            links[out].nominal_mb_s * links[in].nominal_mb_s / their_mb_s};
        Route route{{out, inflow.amount}, {reverse_of(in), inflow.amount}};
        routing.append_flows({&inflow, 1}, {links[in].to.index, in}, route);
        for (const auto& [link, mb_s] : route) loads[link] += mb_s / links[link].nominal_mb_s;
      }
    }
  }
  return loads;
}

/// For all switches but the last, each by its first port on a shortest path. An adapter's LID is its link.
std::vector<ForwardingTable> partial_tables(const Cluster& cluster) {
  const SwitchGraph graph(cluster);
  std::vector<ForwardingTable> tables;
  for (SwitchId at = 0; at + 1 < graph.size(); ++at) {
    ForwardingTable table{cluster.switches()[at].guid,
                          std::vector(cluster.links().size(), ForwardingTable::no_port)};
    for (const SwitchId to : graph.with_nodes()) {
      const std::vector<std::uint32_t> hops = graph.hops_from(to);
      const auto nearer =
          std::ranges::min(graph.ports[at], {}, [&](const auto& port) { return hops[port.to]; });
      for (const LinkId up : graph.adapters[to])
        table.ports[up] = cluster.links()[to == at ? reverse_of(up) : nearer.link].port;
    }
    tables.push_back(table);
  }
  return tables;
}

TEST(RouteFigures, LoadsAreThoseOfAdviceWithUnequalHostsAndPartialTables) {
  Topology topology = generated("irregular 8 nodes=3");
  topology.nodes.resize(10);
  std::size_t adapters = 0;
  for (Cable& cable : topology.cables) {
    if (!cable.lower.is_node) continue;
    cable.lower.index = adapters % topology.nodes.size();
    cable.mb_s /= 1 + adapters++ % 4;
  }
  const Cluster cluster(topology, {});
  for (const auto method : {RoutingMethod::adaptive, RoutingMethod::updown, RoutingMethod::imported}) {
    const auto routing = route_fabric(cluster, method, {}, partial_tables(cluster)).routing;
    const RouteFigures figures = analyse_routes(cluster, *routing);
    EXPECT_THAT(figures.loads, Pointwise(DoubleNear(1e-9), loads_pair_by_pair(cluster, *routing)))
        << name_of(method);
    EXPECT_EQ(figures.covered_share < 1, method == RoutingMethod::imported);
  }
}

TEST(RouteFigures, SwitchesWithNoRouteCountAtTheirShortestDistance) {
  const Cluster cluster(generated("fat-tree 4x2"), {});
  for (const auto method : {RoutingMethod::adaptive, RoutingMethod::tree, RoutingMethod::imported}) {
    const auto routing = route_fabric(cluster, method, {}, partial_tables(cluster)).routing;
    EXPECT_NEAR(analyse_routes(cluster, *routing).mean_hops, (16 + 2 * 14) / 30.0, 1e-9) << name_of(method);
  }
}

}  // namespace
}  // namespace sadvise::testing
