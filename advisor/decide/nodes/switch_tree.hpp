#pragma once

#include <optional>
#include <span>
#include <vector>

#include "models/network/graph/cluster.hpp"

namespace sadvise {

/// The switch graph reduced to a forest, which is all that the searches need; the evaluator then prices their
/// proposals on the real graph. A switch or node with several parents keeps only its first, which represents
/// them all. A mesh has no parents, so its switches are grouped under virtual ones with new ids.
struct SwitchTree {
  explicit SwitchTree(const Cluster& cluster);

  /// For each switch, how many of `nodes` are below it.
  std::vector<std::size_t> count_below(const Cluster& cluster, std::span<const NodeId> nodes) const;

  std::vector<std::optional<SwitchId>> parent;
  std::vector<std::vector<SwitchId>> children;
  /// The links that traffic out of each subtree is spread over.
  std::vector<std::vector<LinkId>> exits;
  std::vector<std::uint32_t> level;
  /// By rising level.
  std::vector<SwitchId> children_first;
};

/// If each of a job's nodes sends one flow, spread over all the others: how many leave a group of them.
inline double uniform_flows_leaving(std::size_t group, std::size_t job_nodes) {
  return group >= job_nodes
             ? 0
             : static_cast<double>(group * (job_nodes - group)) / static_cast<double>(job_nodes - 1);
}

}  // namespace sadvise
