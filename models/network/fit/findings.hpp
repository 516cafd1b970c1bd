#pragma once

#include <vector>

#include "models/network/fit/fit_state.hpp"

namespace sadvise {

/// A lasting finding, with what it rests on.
struct OpenFinding {
  Finding finding;
  Aspect aspect = Aspect::rate;
  /// Empty for a dead pair.
  std::vector<CableId> cables;
  std::optional<NodePair> dead_pair;
};

/// One for each confirmed fault. Where all the cables on one side of a switch have the same fault, it is the
/// switch's, and theirs are left out.
std::vector<OpenFinding> open_findings(const Cluster& cluster, const FitState& state);

/// The nodes and cables that have read slow, but not yet clearly and twice.
std::vector<Finding> unconfirmed_findings(const Cluster& cluster, const FitState& state);

}  // namespace sadvise
