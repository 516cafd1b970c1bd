#pragma once

#include <vector>

#include "advisor/probe/world.hpp"
#include "models/network/fit/probe_plan.hpp"

namespace sadvise::probe {

/// Runs the rounds in turn, and again until their results agree. Then prints the observations.
void probe_network(const World& world, const std::vector<ProbeRound>& rounds);

}  // namespace sadvise::probe
