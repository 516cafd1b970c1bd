#pragma once

#include <vector>

#include "models/network/fit/observation.hpp"
#include "models/network/graph/network.hpp"

namespace sadvise {

/// Experiments that share no cable, and so can run at the same time.
using ProbeRound = std::vector<Experiment>;

/// The experiments that fit_lmo needs for `nodes`: a few for each node and a few for each switch. On a tree
/// the number of rounds depends on its depth, and not on its size. Fewer than two nodes is an Error.
std::vector<ProbeRound> plan_probe(const Network& network, std::vector<NodeId> nodes);

/// Each experiment once, in the first round in which its cables are free.
std::vector<ProbeRound> rounds_of(const Network& network, const std::vector<Experiment>& experiments);

/// The links that its data crosses. Nothing if some of its nodes are not joined.
std::optional<Route> route_of(const Network& network, ExperimentKind kind, const std::vector<NodeId>& nodes);

}  // namespace sadvise
