#pragma once

#include <algorithm>
#include <set>
#include <string>

#include "models/core/snapshot.hpp"
#include "models/core/weight_change.hpp"

namespace sadvise {

using NameSet = std::set<std::string, std::less<>>;

/// A weight bears on every partition that its node is in, so all of them must allow changes.
inline bool is_only_in(const SlurmNode& node, const NameSet& partitions) {
  return std::ranges::all_of(node.partitions,
                             [&](const std::string& name) { return partitions.contains(name); });
}

/// Whether a job waits for a partition that the node is in.
inline bool waits_for(const SlurmJob& job, const SlurmNode& node) {
  return job.pending() && job.eligible &&
         std::ranges::find_first_of(job.partitions, node.partitions) != job.partitions.end();
}

}  // namespace sadvise
