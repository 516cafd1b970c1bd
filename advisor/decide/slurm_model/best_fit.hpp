#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "models/network/graph/cluster.hpp"

// What Slurm does unaided: the baseline of every comparison. Both functions follow select/cons_tres of Slurm
// 22.05, return nodes in table order, and return none if the job cannot start.

namespace sadvise {

/// A node that is free and able to run the job.
struct FreeNode {
  NodeId id = 0;
  std::uint32_t weight = 1;
};

/// How a job states its size. Slurm seeks the leaf that fits the node count most tightly, and takes that
/// count to be 1 for a job that gives only its tasks.
enum class SizedBy { nodes, tasks };

/// With topology/tree: the lightest nodes; among those the tightest leaf that fits, or else full leaves near
/// each other.
std::vector<NodeId> best_fit(const Cluster& cluster, std::span<const FreeNode> free, std::size_t count,
                             SizedBy sized_by = SizedBy::nodes);

/// The same, for many choices on one cluster, which must outlive it.
class BestFit {
 public:
  explicit BestFit(const Cluster& cluster);

  std::vector<NodeId> choose(std::span<const FreeNode> free, std::size_t count,
                             SizedBy sized_by = SizedBy::nodes) const;

  /// The switches as Slurm's file has them.
  struct Hierarchy {
    /// For each switch, in file order.
    std::vector<std::vector<SwitchId>> parents;
    std::vector<std::uint32_t> levels;
  };

 private:
  const Cluster& cluster_;
  Hierarchy hierarchy_;
};

/// Without a topology plugin: the lightest nodes; among those the tightest run of neighbours in the node
/// table that fits, or else the longest runs.
std::vector<NodeId> consecutive_fit(std::span<const FreeNode> free, std::size_t count);

}  // namespace sadvise
