#pragma once

#include <map>
#include <string>
#include <vector>

#include "models/core/snapshot.hpp"
#include "models/network/graph/cluster.hpp"

namespace sadvise {

/// Those that a short job could have at once, in the order of Slurm's table. On a busy cluster, most are
/// planned for a waiting job. An empty name means the default partition.
std::vector<std::string> idle_nodes_of(const Snapshot& snapshot, std::string partition);

/// The nodes for one small probe job: of the idle ones, those that were measured or tried longest ago. There
/// are none unless one of them has been neither since `stale_before`, or if they are too few to tell a node
/// from its link.
std::vector<std::string> choose_least_recently_probed(const Cluster& cluster,
                                                      const std::vector<std::string>& idle, std::size_t count,
                                                      UnixTime stale_before,
                                                      const std::map<std::string, UnixTime>& tried_at);

}  // namespace sadvise
