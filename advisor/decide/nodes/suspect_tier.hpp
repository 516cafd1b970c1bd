#pragma once

#include <vector>

#include "advisor/decide/nodes/weights.hpp"
#include "models/core/reason.hpp"
#include "models/network/graph/cluster.hpp"

namespace sadvise {

struct TierPolicy {
  /// Only nodes whose partitions are all in this set are demoted.
  NameSet changeable_partitions;
  /// The largest share of the nodes of one site weight that may be in the tier, although one node always may.
  /// Slurm ranks weight above topology, so a large tier scatters jobs. Many suspects also suggest an error of
  /// the model rather than slow nodes.
  double max_share = 0.1;
};

struct UndemotedSuspect {
  std::string node;
  Reason reason;
};

struct SuspectTier {
  /// Every node that should now have its site weight plus one. All others should have their site weight.
  std::vector<WeightChange> demoted;
  /// The suspects that are left at the site's weight.
  std::vector<UndemotedSuspect> undemoted;
};

/// The tier as it should be for this snapshot. If not all suspects fit, the slowest are taken. It keeps no
/// state, so comparing it with slurmctld's weights both restores nodes that are no longer suspect and repairs
/// the tier after a reconfigure.
SuspectTier plan_suspect_tier(const Cluster& cluster, const Snapshot& snapshot, const TierPolicy& policy);

}  // namespace sadvise
