#pragma once

#include <vector>

#include "advisor/decide/nodes/switch_tree.hpp"
#include "models/core/snapshot.hpp"
#include "models/schedules/link_loads.hpp"

namespace sadvise {

/// The evaluator's BackgroundLoad for the jobs that are running.
/// Nothing is known of their traffic, so each node is taken to send to all its job's others, part of the
/// time.
std::vector<double> background_load(const Network& network, const std::vector<SlurmJob>& jobs);

/// The same for tree routing, where it follows from the number of nodes below each switch.
std::vector<double> background_load(const Cluster& cluster, const std::vector<SlurmJob>& jobs);

/// One job's part of that load. `tree` is that of the network's cluster.
std::vector<LinkLoad> flows_of_job(const Network& network, const SwitchTree& tree,
                                   const std::vector<NodeId>& nodes);

}  // namespace sadvise
