#include "models/network/graph/network.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "models/core/error.hpp"
#include "models/network/routing/routings.hpp"
#include "models/network/routing/tree_routing.hpp"
#include "models/network/routing/updown.hpp"

namespace sadvise {
namespace {

void set_routing(Network& network, RoutingMethod method, const std::string& root,
                 std::span<const ForwardingTable> tables) {
  const Cluster& cluster = network.cluster;
  network.choice.method = method;
  if (network.routes_as_tree()) {
    network.routing = std::make_shared<const TreeRouting>(cluster);
  } else {
    std::optional<SwitchId> given_root;
    if (has_root(method) && !root.empty()) {
      given_root = find_switch(cluster, root);
      if (!given_root) network.routing_warning = unknown_root_warning(cluster, root);
    }
    const RoutedFabric routed = route_fabric(cluster, method, given_root, tables);
    network.routing = routed.routing;
    if (routed.root) network.choice.root = cluster.switches()[*routed.root].name;
  }
}

}  // namespace

Network Network::from_topology(const Topology& topology, const NetworkDefaults& defaults,
                               const RoutingChoice& wanted, std::span<const ForwardingTable> tables) {
  Network network{.cluster = Cluster(topology, defaults), .choice = {.congestion = wanted.congestion}};
  const bool is_dump = network.cluster.layout() != Layout::declared;
  const RoutingMethod plain = is_dump ? RoutingMethod::adaptive : RoutingMethod::tree;
  const RoutingMethod method =
      wanted.method.value_or(is_dump && !tables.empty() ? RoutingMethod::imported : plain);
  try {
    set_routing(network, method, wanted.root, tables);
  } catch (const Error& error) {
    if (method == plain) throw;
    set_routing(network, plain, {}, {});
    network.routing_warning =
        fmt::format("{} routing stands in for {}: {}", name_of(plain), name_of(method), error.what());
  }
  return network;
}

bool Network::append_route(NodeId from, NodeId to, Route& route) const {
  if (from == to) return true;
  const std::size_t start = route.size();
  double paths = 0;
  for (const LinkId out : cluster.nodes()[from].uplinks) {
    for (const LinkId in : cluster.nodes()[to].uplinks) {
      const Inflow inflow{cluster.links()[out].to.index};
      if (!routing->append_flows({&inflow, 1}, {cluster.links()[in].to.index, in}, route)) continue;
      route.push_back({out, 1});
      route.push_back({reverse_of(in), 1});
      ++paths;
    }
  }
  for (std::size_t index = start; index < route.size(); ++index) route[index].share /= paths;
  return paths > 0;
}

Route Network::route(NodeId from, NodeId to) const {
  Route parts;
  if (!append_route(from, to, parts)) {
    throw Error(fmt::format("cannot route from {} to {}: no switch joins them", cluster.nodes()[from].name,
                            cluster.nodes()[to].name));
  }
  std::ranges::sort(parts, {}, &LinkShare::link);
  Route merged;
  for (const LinkShare& part : parts) {
    if (!merged.empty() && merged.back().link == part.link) {
      merged.back().share += part.share;
    } else {
      merged.push_back(part);
    }
  }
  return merged;
}

}  // namespace sadvise
