#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "models/network/graph/topology.hpp"

namespace sadvise {

/// Each node takes about a kilobyte in every fit and report. No cluster has this many.
inline constexpr std::size_t max_cluster_nodes = 200'000;

/// A switch or a block as one of Slurm's formats declares it.
struct SwitchDeclaration {
  /// Where it stands, for messages: "FILE:LINE".
  std::string place;
  std::string name;
  /// Hostlists; at most one of them is not empty.
  std::string nodes;
  std::string switches;
};

/// Checks the declarations against each other and joins them. Like Slurm, it allows several roots, several
/// parents, and a node under several leaves.
Topology build_tree(const std::vector<SwitchDeclaration>& declarations);

/// Blocks become leaves. Consecutive blocks are grouped under one switch for each further size in
/// `block_sizes`, and one more switch joins everything.
Topology build_blocks(std::vector<SwitchDeclaration> blocks, const std::vector<std::uint64_t>& block_sizes);

}  // namespace sadvise
