#pragma once

#include <map>
#include <vector>

#include "advisor/decide/replay/replay_queue.hpp"
#include "advisor/decide/slurm_model/best_fit.hpp"

namespace sadvise {

/// Which nodes are idle in a replay, and which of them Slurm would give a job. Lists of nodes are ascending.
class ReplayNodes {
 public:
  /// The arguments must outlive it. With `suspect_tier`, suspect nodes are one weight heavier.
  ReplayNodes(const ReplayInput& input, const BestFit& best_fit, bool suspect_tier);

  bool is_in(NodeId id, std::uint32_t partition) const { return partitions_[partition].has_node[id]; }
  std::size_t count_in(const std::vector<NodeId>& nodes, std::uint32_t partition) const;
  bool is_demoted(NodeId id) const { return is_demoted_[id]; }

  std::size_t idle_count(std::uint32_t partition) const { return partitions_[partition].idle.size(); }
  const std::vector<NodeId>& idle_in(std::uint32_t partition) const { return partitions_[partition].idle; }

  /// Empty if the job cannot start. Valid until nodes are taken or released.
  const std::vector<NodeId>& slurm_choice(const ReplayJob& job);

  void take(const std::vector<NodeId>& nodes);
  void release(const std::vector<NodeId>& nodes);

 private:
  struct Partition {
    std::vector<bool> has_node;
    std::vector<NodeId> idle;
  };

  const ReplayInput& input_;
  const BestFit& best_fit_;
  std::vector<bool> is_demoted_;
  std::vector<Partition> partitions_;
  /// By partition and node count. A long queue asks for the same ones many times between two starts.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<NodeId>> choices_;
};

}  // namespace sadvise
