#pragma once

#include <span>

#include "models/network/fit/observation.hpp"
#include "models/network/graph/network.hpp"

namespace sadvise {

/// A node is suspect when large transfers take at least this many times as long as for its peers, by two
/// standard errors. Chosen by judgement: well above the variation between probes, and well below the factor
/// of 2 of a link that came up at half its speed.
inline constexpr double suspect_slowdown = 1.25;

/// Derives the figures of the LMO model from raw observations, oldest survey first; a later one replaces what
/// it measures again. Unmeasured parts then borrow from their peers, and each measured node gets its verdict.
void fit_lmo(Network& network, std::span<const Survey> surveys);

/// The seconds per byte of a node's access links taken together, with the source and age of the first.
Figure access_cost(const Cluster& cluster, NodeId node);

}  // namespace sadvise
