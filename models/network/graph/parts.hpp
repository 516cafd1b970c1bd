#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/core/finding.hpp"
#include "models/network/graph/cluster.hpp"
#include "models/network/routing/routing.hpp"

// The names by which an admin knows the parts of a cluster.

namespace sadvise {

using CableId = std::uint32_t;

/// A node, a switch, a cable between switches, or the connection between two nodes.
struct Part {
  PartKind kind = PartKind::node;
  std::string name;
  /// The node, or the two of a connection.
  std::vector<NodeId> nodes;
  std::optional<CableId> cable;
  std::optional<SwitchId> network_switch;
};

/// "leaf1-spine", lower end first. Parallel cables have their ports too: "leaf1/17-spine/3".
std::string cable_name(const Cluster& cluster, CableId cable);

/// "n01-n02"
std::string pair_name(const Cluster& cluster, NodeId first, NodeId second);

/// A link's ends may come in either order.
std::optional<Part> find_part(const Cluster& cluster, const std::string& name);

/// Whether the traffic on a route between two nodes depends on the part.
bool crosses(const Cluster& cluster, const Route& route, const Part& part);

/// The cable that stands for a node, with all its adapters.
inline CableId cable_of_node(const Cluster& cluster, NodeId node) {
  return cable_of(cluster.nodes()[node].uplinks.front());
}

}  // namespace sadvise
