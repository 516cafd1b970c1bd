#pragma once

#include <span>
#include <vector>

#include "advisor/decide/nodes/switch_tree.hpp"

namespace sadvise {

/// A few different sets of `count` nodes out of `pool`, each in the order of Slurm's node table, for the
/// evaluator to compare. There are none if no tree of switches holds that many.
///
/// Each set follows from one assumption about how a job's traffic out of a switch grows with its nodes there.
/// It is the most compact set that keeps the busiest uplink as fast as it can be, and it spreads no further
/// once the uplinks keep up with the adapters. `other_flows` is, for each link, the load of other jobs in
/// units of what one node sends, or empty.
std::vector<std::vector<NodeId>> propose_node_sets(const Cluster& cluster, const SwitchTree& tree,
                                                   std::span<const NodeId> pool, std::size_t count,
                                                   std::span<const double> other_flows);

}  // namespace sadvise
