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

}  // namespace sadvise
