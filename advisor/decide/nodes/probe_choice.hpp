#pragma once

#include <map>
#include <string>
#include <vector>

#include "models/core/snapshot.hpp"
#include "models/network/graph/cluster.hpp"

namespace sadvise {

/// The partition's nodes that a short job could have at once, in the order of Slurm's table. They include
/// those that backfill keeps for a waiting job, as most are on a busy cluster. An empty name means the
/// default partition.
std::vector<std::string> idle_nodes_of(const Snapshot& snapshot, std::string partition);

/// The nodes for one small probe job: of the idle ones, those that were measured or tried longest ago. Empty
/// if all were measured or tried since `stale_before`, or if there are fewer than the three that it takes to
/// tell a node from its link.
std::vector<std::string> choose_least_recently_probed(const Cluster& cluster,
                                                      const std::vector<std::string>& idle, std::size_t count,
                                                      UnixTime stale_before,
                                                      const std::map<std::string, UnixTime>& tried_at);

}  // namespace sadvise
