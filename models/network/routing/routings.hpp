#pragma once

#include <memory>
#include <optional>

#include "models/network/routing/forwarding_table.hpp"
#include "models/network/routing/graph_routing.hpp"
#include "models/network/routing/routing_choice.hpp"

namespace sadvise {

constexpr bool uses_relays(RoutingMethod method) {
  return method == RoutingMethod::in_transit || method == RoutingMethod::in_transit_rotation;
}
constexpr bool has_root(RoutingMethod method) {
  return method == RoutingMethod::updown || uses_relays(method);
}

struct RoutedFabric {
  std::shared_ptr<const GraphRouting> routing;
  /// If the method has one.
  std::optional<SwitchId> root;
};

/// Joins every pair of nodes, or is an Error that says why the method does not fit the fabric. Only `tree`
/// on one of Slurm's files may leave nodes apart, as Slurm does. Without a `root`, a well-placed one is
/// chosen.
RoutedFabric route_fabric(const Cluster& cluster, RoutingMethod method, std::optional<SwitchId> root = {},
                          std::span<const ForwardingTable> tables = {});

/// An Error if searching the fabric from every switch would take more than a few seconds.
void check_search_work(const SwitchGraph& graph);

}  // namespace sadvise
