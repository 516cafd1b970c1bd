#pragma once

#include "advisor/formats/text/text.hpp"
#include "models/network/graph/topology.hpp"

namespace sadvise {

/// Reads topology.conf, tree or block, and the output of `scontrol show topology`, which shares its grammar.
Topology read_topology_conf(const TextFile& file);

}  // namespace sadvise
