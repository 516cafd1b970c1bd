#pragma once

#include <optional>
#include <vector>

#include "advisor/decide/nodes/node_choice.hpp"
#include "advisor/decide/nodes/weights.hpp"
#include "models/core/request.hpp"

namespace sadvise {

struct SteeringPolicy {
  /// Only nodes whose partitions are all in this set are leased. To learn what would be done for a job in
  /// shadow, add the partitions that are in shadow, and do not open the lease.
  NameSet changeable_partitions;
  /// The nodes that now stand in the suspect tier, at one more than their site weight.
  NameSet demoted_nodes;
  /// The topology that Slurm chooses by, where the network's is another one. Must outlive the call.
  const Cluster* slurms_cluster = nullptr;
  /// The MPI library that the job is taken to run.
  const CollectiveModel* library = nullptr;
  /// How long after the snapshot the lease would open.
  std::chrono::seconds snapshot_age{0};
};

struct Steering {
  /// With a lease, its code is avoids_suspect or faster_nodes.
  Reason reason;
  /// Absent if the request or the cluster's state ruled steering out before any search.
  std::optional<NodeChoice> choice;
  /// Empty if Slurm is left alone. It holds the advised nodes, but for lighter ones that Slurm takes anyway.
  std::vector<WeightChange> lease;
};

/// Decides whether to steer a job that is being submitted, by every rule that needs no clock. It throws for
/// no request and no state. The choice does not count on reordered ranks, which not every job can have.
Steering plan_steering(const Network& network, const Snapshot& snapshot, const Request& request,
                       const AdviseOptions& advise_options, const SteeringPolicy& policy);

/// The partition that a job will run in, unless it names several or one that does not exist.
const SlurmPartition* partition_of(const Snapshot& snapshot, const Request& request);

}  // namespace sadvise
