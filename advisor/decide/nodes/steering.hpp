#pragma once

#include <optional>
#include <vector>

#include "advisor/decide/nodes/node_choice.hpp"
#include "advisor/decide/nodes/weights.hpp"
#include "models/core/request.hpp"

namespace sadvise {

struct SteeringPolicy {
  /// Only nodes whose partitions are all in this set are leased. For a job in shadow mode, the caller adds
  /// the partitions that are in shadow mode too, and only records the resulting lease.
  NameSet changeable_partitions;
  /// The nodes that are now in the suspect tier, with their site weight plus one.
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
  /// Empty if Slurm is left alone. It holds the advised nodes, except lighter ones that Slurm takes anyway.
  std::vector<WeightChange> lease;
};

/// Decides whether to steer a job that is being submitted, by all the rules that do not depend on the time. A
/// request or a state that cannot be modelled gives a Reason, and never an exception. The choice assumes
/// Slurm's rank order, since not every job can be reordered.
Steering plan_steering(const Network& network, const Snapshot& snapshot, const Request& request,
                       const AdviseOptions& advise_options, const SteeringPolicy& policy);

/// The partition that a job will run in, unless it names several or one that does not exist.
const SlurmPartition* partition_of(const Snapshot& snapshot, const Request& request);

}  // namespace sadvise
