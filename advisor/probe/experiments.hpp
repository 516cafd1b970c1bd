#pragma once

#include <vector>

#include "advisor/probe/world.hpp"
#include "models/network/fit/observation.hpp"

namespace sadvise::probe {

/// Plays this rank's part in the experiment, if it has one. The first node's rank returns the observations.
/// `buffer` holds the messages, and is kept from one call to the next.
std::vector<Observation> run_experiment(const World& world, const Experiment& experiment,
                                        std::vector<char>& buffer);

}  // namespace sadvise::probe
