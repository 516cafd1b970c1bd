#pragma once

#include <span>

#include "advisor/probe/world.hpp"

namespace sadvise::probe {

/// Times one collective, under whichever algorithm the environment forces. The arguments are the library that
/// is expected, the collective, and then CASE:BYTES for each size. It prints "timed CASE SECONDS" for each.
void probe_collective(const World& world, std::span<char*> arguments);

}  // namespace sadvise::probe
