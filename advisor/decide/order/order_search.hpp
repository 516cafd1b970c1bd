#pragma once

#include <span>
#include <vector>

#include "advisor/decide/nodes/switch_tree.hpp"
#include "models/core/advise_options.hpp"
#include "models/core/placement.hpp"

namespace sadvise {

/// A few rank orders on `nodes` for the evaluator to compare. In each, rank 0 is on the first node and every
/// node has `tasks_per_node` ranks; at `exact`, those are a block of consecutive ones.
///
/// A matrix or a grid is mapped onto the switches so that few bytes cross them. A collective gets the orders
/// that suit its algorithms: neighbours together, or as far apart as can be.
std::vector<Placement> propose_orders(const Cluster& cluster, const SwitchTree& tree,
                                      std::span<const NodeId> nodes, std::size_t tasks_per_node,
                                      const Traffic& traffic, Level level);

}  // namespace sadvise
