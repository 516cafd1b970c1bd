#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "models/core/finding.hpp"
#include "models/core/node_time.hpp"
#include "models/network/graph/cluster.hpp"

// Finds slow nodes by comparing the nodes of one run, so that the length of the run does not matter.

namespace sadvise {

struct ProfiledRun {
  UnixTime started_at = 0;
  std::string user;
  /// The same for runs of one user that are taken to divide their work alike among their ranks.
  std::string program;
  double run_seconds = 0;
  std::vector<NodeTime> nodes;
};

struct Straggler {
  std::string node;
  /// Its time outside MPI over the median of the others.
  double factor = 1;
};

/// The node that the others waited for in one run, if one stands out. It may just have had more work.
std::optional<Straggler> find_straggler(std::span<const NodeTime> nodes, double run_seconds);

/// The nodes that are slow to compute whichever ranks they hold, and those whose adapters are slow. `runs`
/// are in order of start. `cluster` may be null. `resets` has the times of repairs, by name.
std::vector<Finding> straggler_findings(std::span<const ProfiledRun> runs, const Cluster* cluster,
                                        const std::map<std::string, UnixTime>& resets);

}  // namespace sadvise
