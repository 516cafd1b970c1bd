#pragma once

#include "advisor/formats/text/text.hpp"
#include "models/network/graph/topology.hpp"

namespace sadvise {

/// Reads topology.yaml. Of its topologies this takes the cluster's default, if that is a tree or blocks, and
/// else the first that is.
Topology read_topology_yaml(const TextFile& file);

}  // namespace sadvise
