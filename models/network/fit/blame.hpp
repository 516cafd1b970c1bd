#pragma once

#include <span>
#include <vector>

#include "models/network/fit/survey_index.hpp"
#include "models/network/graph/parts.hpp"

// Boolean tomography: from pairs that are good or bad to the fewest cables that explain the bad ones. All the
// adapters of a node count as one cable, `cable_of_node`.

namespace sadvise {

struct JudgedPair {
  NodePair nodes;
  bool is_bad = false;
};

struct Culprit {
  CableId cable = 0;
  /// Indexes of the bad pairs that cross it.
  std::vector<std::size_t> pairs;
  /// Other cables that explain the same pairs as well.
  std::vector<CableId> rivals;
};

struct CableBlame {
  /// By cable: a good pair crosses it.
  std::vector<bool> is_cleared;
  /// Each has no good pair and at least two bad ones.
  std::vector<Culprit> culprits;
  /// Indexes of the bad pairs that cross no culprit.
  std::vector<std::size_t> unexplained;
};

/// Each pair must be given once.
CableBlame blame_cables(const Network& network, std::span<const JudgedPair> pairs);

}  // namespace sadvise
