#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "models/core/estimate.hpp"
#include "models/core/ids.hpp"

namespace sadvise {

/// Where each rank of a step runs.
struct Placement {
  std::vector<NodeId> node_of_rank;

  /// Slurm's block distribution: consecutive ranks fill each node in turn.
  static Placement blocks(std::span<const NodeId> nodes, std::size_t tasks_per_node);

  std::size_t ranks() const { return node_of_rank.size(); }

  /// Each node once, in the order of its lowest rank.
  std::vector<NodeId> nodes() const;

  bool operator==(const Placement&) const = default;
};

struct PricedPlacement {
  Placement placement;
  Estimate seconds;
};

}  // namespace sadvise
