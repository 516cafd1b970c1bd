#pragma once

#include "models/network/routing/shortest_paths.hpp"

namespace sadvise {

/// Finds the dimensions of a torus, mesh or hypercube from its cabling alone, and orders them by their first
/// cables. Any other fabric is an Error, and so is one with a missing link.
TurnRules dimension_order_rules(const SwitchGraph& graph);

}  // namespace sadvise
