#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/core/snapshot.hpp"

// What Slurm's own topologies mean for a job.

namespace sadvise {

enum class TopologyKind {
  flat,
  tree,
  block,
  /// Such as a torus. Neither its choice of nodes nor its order of ranks is modelled.
  other
};

/// Of the topology by which Slurm places the partition's jobs.
const std::string& topology_plugin_of(const Snapshot& snapshot, const SlurmPartition& partition);
TopologyKind topology_kind(std::string_view plugin);

/// The nodes in the order in which Slurm gives them ranks: that of its node table, which is by name unless
/// the site has asked for another or has dynamic nodes.
std::vector<std::string> in_slurms_table_order(const Snapshot& snapshot,
                                               const std::vector<std::string>& nodes);

/// The same for a step under block distribution, whose nodes Slurm groups by switch or block from 26.05 on.
/// Nothing if that order is not known.
std::optional<std::vector<std::string>> in_slurms_block_order(const Snapshot& snapshot,
                                                              std::string_view partition,
                                                              const std::vector<std::string>& nodes);

}  // namespace sadvise
