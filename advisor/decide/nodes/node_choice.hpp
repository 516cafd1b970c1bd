#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "models/core/advise_options.hpp"
#include "models/schedules/evaluator.hpp"

namespace sadvise {

struct NodeQuery {
  std::size_t nodes = 1;
  std::size_t tasks_per_node = 1;
  /// The nodes to choose from, in any order. Repeats count once.
  std::vector<NodeId> candidates;
  Traffic traffic;
  /// Must outlive the call.
  BackgroundLoad background;
  /// How far ranks may be reordered. Without it they stay in blocks, in table order.
  std::optional<Level> reorder;
  /// Nodes that the job gets in any case. They count toward `nodes`, and are not among the candidates.
  std::vector<NodeId> required;
  /// The nodes that Slurm would take. Empty means its best fit over the candidates.
  std::vector<NodeId> baseline;
  /// The share of the usual work to spend on swapping nodes, on a fabric that is no tree.
  double search_effort = 1;
};

struct NodeChoice {
  /// Never predicted to be slower than the baseline.
  PricedPlacement advised;
  /// In Slurm's own rank order.
  PricedPlacement baseline;
  /// The gain is worth acting on: it is clear of the model's uncertainty, or a suspect node is avoided.
  bool clear_gain = false;
};

/// The fastest placement found. One that breaks up larger free blocks than the baseline does must be faster
/// by a margin. Times include the slowdown of the slowest node. It is an Error if there are too few
/// candidates, if no switch joins enough of them, or if a traffic matrix has another number of ranks.
NodeChoice choose_nodes(const Network& network, const NodeQuery& query);

}  // namespace sadvise
