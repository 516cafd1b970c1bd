#pragma once

#include <vector>

#include "models/core/snapshot.hpp"
#include "models/network/graph/network.hpp"

namespace sadvise {

/// The evaluator's BackgroundLoad for the jobs that are running.
/// Nothing is known of their traffic, so each node is taken to send to all its job's others, part of the
/// time.
std::vector<double> background_load(const Network& network, const std::vector<SlurmJob>& jobs);

/// The same for tree routing, where it follows from the number of nodes below each switch.
std::vector<double> background_load(const Cluster& cluster, const std::vector<SlurmJob>& jobs);

}  // namespace sadvise
