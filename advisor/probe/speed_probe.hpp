#pragma once

#include "advisor/probe/world.hpp"

namespace sadvise::probe {

/// Times two fixed loops on every CPU of every node, and prints each node's best speeds. It needs one rank a
/// node.
void probe_speeds(const World& world);

}  // namespace sadvise::probe
