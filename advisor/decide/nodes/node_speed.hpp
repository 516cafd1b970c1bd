#pragma once

#include <span>
#include <vector>

#include "models/network/graph/cluster.hpp"

namespace sadvise {

/// What a node's host and adapters take to move one message, in the slower direction.
double node_seconds(const Cluster& cluster, NodeId node, double bytes);

/// For each node, the slowdown that its network figures do not explain, such as that of a slow processor
/// which showed in the history of jobs. It is 1 for all but suspect nodes.
std::vector<double> residual_slowdowns(const Cluster& cluster);

}  // namespace sadvise
