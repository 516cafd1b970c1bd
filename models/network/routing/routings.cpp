#include "models/network/routing/routings.hpp"

#include <fmt/core.h>

#include "models/core/error.hpp"
#include "models/network/graph/dimensions.hpp"
#include "models/network/routing/balanced_lanes.hpp"
#include "models/network/routing/imported_routing.hpp"
#include "models/network/routing/updown.hpp"

namespace sadvise {
namespace {

constexpr double max_search_work = 2.7e8;

using GraphPointer = std::shared_ptr<const SwitchGraph>;

/// Up and down as the cables point.
ShortestPaths tree_paths(const Cluster& cluster, const GraphPointer& graph) {
  TurnRules rules;
  for (LinkId link = 0; link < cluster.links().size(); ++link)
    rules.descends.push_back(link == upward_link(cable_of(link)) ? 0 : 1);
  return {graph, std::move(rules)};
}

std::shared_ptr<const GraphRouting> as_whole_tree(const Cluster& cluster, const GraphPointer& graph) {
  const ShortestPaths shortest_paths = tree_paths(cluster, graph);
  const std::vector<SwitchId> leaves = graph->with_nodes();
  for (const SwitchId to : leaves) {
    const ShortestPaths::DistanceTable distances = shortest_paths.toward(to);
    for (const SwitchId from : leaves) {
      if (distances.of_state[from].hops != ShortestPaths::Distance::never) continue;
      throw Error(fmt::format("cannot route the fabric as a tree: no switch is above both {} and {}",
                              cluster.switches()[to].name, cluster.switches()[from].name));
    }
  }
  return std::make_shared<const SpreadRouting>(shortest_paths);
}

std::shared_ptr<const GraphRouting> balanced(const ShortestPaths& shortest_paths, LanePolicy policy) {
  return std::make_shared<const TableRouting>(shortest_paths, balanced_lanes(shortest_paths, policy));
}

}  // namespace

void check_search_work(const SwitchGraph& graph) {
  if (graph.search_work() <= max_search_work) return;
  throw Error(
      fmt::format("cannot work out all routes: {} switches times {} links is over the limit of {:.0f}",
                  graph.size(), graph.link_count, max_search_work));
}

RoutedFabric route_fabric(const Cluster& cluster, RoutingMethod method, std::optional<SwitchId> root,
                          std::span<const ForwardingTable> tables) {
  const auto graph = std::make_shared<const SwitchGraph>(cluster);
  if (method == RoutingMethod::tree && cluster.layout() == Layout::declared) {
    check_switch_count(*graph);
    check_search_work(*graph);
    return {std::make_shared<const SpreadRouting>(tree_paths(cluster, graph))};
  }
  check_routable(cluster, *graph);
  if (method == RoutingMethod::adaptive)
    return {std::make_shared<const SpreadRouting>(ShortestPaths(graph, {}))};
  if (method == RoutingMethod::imported)
    return {std::make_shared<const ImportedRouting>(cluster, ShortestPaths(graph, {}), tables)};

  check_search_work(*graph);
  if (method == RoutingMethod::tree) return {as_whole_tree(cluster, graph)};
  if (method == RoutingMethod::dimension_order)
    return {balanced({graph, dimension_order_rules(*graph)}, LanePolicy::one_path)};

  if (!root) root = choose_root(graph);
  TurnRules rules = updown_rules(*graph, *root);
  rules.relays = uses_relays(method);
  const bool rotates = method == RoutingMethod::in_transit_rotation;
  return {balanced({graph, std::move(rules)}, rotates ? LanePolicy::rotation : LanePolicy::one_path), root};
}

}  // namespace sadvise
