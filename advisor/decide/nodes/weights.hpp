#pragma once

#include <algorithm>
#include <set>
#include <string>

#include "models/core/snapshot.hpp"
#include "models/core/weight_change.hpp"

namespace sadvise {

using NameSet = std::set<std::string, std::less<>>;

/// A weight affects every partition that its node is in, so all of them must allow changes.
inline bool is_only_in(const SlurmNode& node, const NameSet& partitions) {
  return std::ranges::all_of(node.partitions,
                             [&](const std::string& name) { return partitions.contains(name); });
}

/// Whether the node is in one of the job's partitions.
inline bool may_run_on(const SlurmJob& job, const SlurmNode& node) {
  return std::ranges::find_first_of(job.partitions, node.partitions) != job.partitions.end();
}

inline bool waits_for(const SlurmJob& job, const SlurmNode& node) {
  return job.pending() && job.eligible && may_run_on(job, node);
}

/// Whether a lease could harm this job if the job started during it. Slurm takes lighter nodes first, even if
/// that changes a flexible job's size or layout, or prolongs its wait for switches. Any other job merely gets
/// different nodes.
inline bool is_harmed_by_lease(const SlurmJob& job) { return job.wants_switches || job.has_flexible_shape; }

}  // namespace sadvise
