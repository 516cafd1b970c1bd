#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "advisor/decide/nodes/start_choice.hpp"

namespace sadvise {

/// What is known of a starting job, beyond its nodes.
struct StartingJob {
  std::uint64_t cpus_per_node = 1;
  bool is_one_node = false;
  /// Slurm could give it CPUs that other jobs use too.
  bool may_share_cpus = false;
  /// Later components start right after it, and need nodes like those that the baseline would have left.
  bool is_heterogeneous = false;
};

/// A snapshot's nodes, prepared so that a question needs one lookup for each offered node.
class NodeCatalog {
 public:
  /// `slurms_cluster` is the topology that Slurm chooses by.
  NodeCatalog(const Snapshot& snapshot, const Cluster& cluster, const Cluster& slurms_cluster);

  /// `occupancy` is `idle`, `shared` or `unavailable`, as slurmctld has it at this instant. Nothing for a
  /// node that the snapshot or the topology lacks.
  std::optional<OfferedNode> offer(const std::string& name, Occupancy occupancy, bool is_in_baseline,
                                   const StartingJob& job, bool is_substitute = false) const;

  /// The suspects that even a one-node job would feel.
  const std::vector<std::string>& slow_at_computing() const { return slow_at_computing_; }

 private:
  struct Entry {
    NodeId id = 0;
    SwitchId leaf = 0;
    /// Equal for nodes with the same hardware, features, weight, block and preempting partitions.
    std::uint32_t kind = 0;
    /// The same, and in the same partitions.
    std::uint32_t kind_with_partitions = 0;
    std::uint32_t cpus = 0;
    std::uint32_t free_cpus = 0;
    bool is_suspect = false;
    bool is_slow_at_computing = false;
    /// A waiting job names it, or a suspended job has it.
    bool is_claimed = false;
    /// It has two types of one GRES, so what a job gets depends on what is in use.
    bool has_mixed_gres = false;
  };

  void mark_claimed_nodes(const std::vector<SlurmJob>& jobs);

  std::unordered_map<std::string, Entry> entries_;
  std::vector<std::string> slow_at_computing_;
};

}  // namespace sadvise
