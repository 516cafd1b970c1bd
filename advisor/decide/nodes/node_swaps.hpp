#pragma once

#include <functional>
#include <span>
#include <vector>

#include "models/network/graph/network.hpp"

namespace sadvise {

/// The cost of a set of nodes, which comes in table order.
using NodeSetCost = std::function<double(const std::vector<NodeId>&)>;

/// On a fabric that is no tree, the routes decide which sets are fast, and there is no simple rule. This
/// local search improves `nodes` by trying others of `pool` in their place, a switch at a time. It asks for
/// at most `trials` costs, and is deterministic.
std::vector<NodeId> improve_by_swaps(const Cluster& cluster, std::span<const NodeId> pool,
                                     std::vector<NodeId> nodes, std::size_t trials,
                                     const NodeSetCost& cost_of);

}  // namespace sadvise
