#include "models/core/placement.hpp"

#include <unordered_set>

namespace sadvise {

Placement Placement::blocks(std::span<const NodeId> nodes, std::size_t tasks_per_node) {
  Placement placement;
  placement.node_of_rank.reserve(nodes.size() * tasks_per_node);
  for (const NodeId node : nodes)
    placement.node_of_rank.insert(placement.node_of_rank.end(), tasks_per_node, node);
  return placement;
}

std::vector<NodeId> Placement::nodes() const {
  std::vector<NodeId> distinct;
  std::unordered_set<NodeId> seen;
  for (const NodeId node : node_of_rank) {
    if (seen.insert(node).second) distinct.push_back(node);
  }
  return distinct;
}

}  // namespace sadvise
