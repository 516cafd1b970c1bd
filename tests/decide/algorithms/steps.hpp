#pragma once

#include <numeric>

#include "models/core/placement.hpp"
#include "tests/support/clusters.hpp"

namespace sadvise::testing {

inline constexpr std::uint64_t mebibyte = 1U << 20U;

inline Network probed_lab() {
  Network network = Network::from_topology(two_level_tree({4, 4, 4}), lab_defaults);
  for (const Node& node : network.cluster.nodes()) set_uplink_rate(network, node.name, 25);
  for (const char* leaf : {"leaf1", "leaf2", "leaf3"}) set_uplink_rate(network, leaf, 50);
  return network;
}

inline Network one_switch() { return Network::from_topology(two_level_tree({64})); }

inline Placement first_nodes(std::size_t count, std::size_t tasks_per_node = 1) {
  std::vector<NodeId> nodes(count);
  std::iota(nodes.begin(), nodes.end(), 0);
  return Placement::blocks(nodes, tasks_per_node);
}

}  // namespace sadvise::testing
