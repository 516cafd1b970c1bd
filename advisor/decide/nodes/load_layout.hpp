#pragma once

#include <vector>

#include "models/network/graph/cluster.hpp"

namespace sadvise {

/// Where a program runs in the sensitivity experiment, and where the emulated jobs do. Both go leaf by leaf.
struct LoadLayout {
  std::vector<NodeId> program;
  std::vector<NodeId> load;
};

/// Spreads the program over the fewest leaves, but at least two, that keep half their candidates for the
/// load. Both then cross the same uplinks. Too few candidates are an Error.
LoadLayout lay_out_load(const Cluster& cluster, const std::vector<NodeId>& candidates,
                        std::size_t program_nodes);

}  // namespace sadvise
