#pragma once

#include <string>
#include <vector>

#include "advisor/probe/world.hpp"

// In both tasks each node sends to the one that is half of `nodes` further on.

namespace sadvise::probe {

/// Pretends to compute and really communicates, after PACE (Evans and Hood 2006). Each line of standard input
/// sets the share of its time that it communicates for, and is answered once that holds. It ends with its
/// input.
void emulate_job(const World& world, const std::vector<std::string>& nodes);

/// Prints the mean time of one exchange.
void time_exchange(const World& world, const std::vector<std::string>& nodes);

}  // namespace sadvise::probe
