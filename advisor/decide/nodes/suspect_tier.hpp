#pragma once

#include <vector>

#include "advisor/decide/nodes/weights.hpp"
#include "models/core/reason.hpp"
#include "models/network/graph/cluster.hpp"

namespace sadvise {

struct TierPolicy {
  /// Only nodes whose partitions are all in this set are demoted.
  NameSet changeable_partitions;
  /// The most of each site weight class that may stand in the tier; but one node always may. Weight outranks
  /// topology, so a large tier scatters jobs, and many suspects point at the model rather than at the nodes.
  double max_share = 0.1;
};

struct UndemotedSuspect {
  std::string node;
  Reason reason;
};

struct SuspectTier {
  /// Every node that should now stand at one more than its site weight. All others should have the site's.
  std::vector<WeightChange> demoted;
  /// The suspects that are left at the site's weight.
  std::vector<UndemotedSuspect> undemoted;
};

/// The tier as it should be for this snapshot, with the slowest suspects first in line. It has no memory:
/// comparing it with slurmctld's weights lifts cleared nodes and repairs the tier after a reconfigure.
SuspectTier plan_suspect_tier(const Cluster& cluster, const Snapshot& snapshot, const TierPolicy& policy);

}  // namespace sadvise
