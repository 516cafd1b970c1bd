#pragma once

#include <limits>
#include <string>
#include <vector>

#include "db/job_queries.hpp"

// Users' jobs that have ended, in order of start. None of these queries reads more of a long history than it
// returns.

namespace sadvise::db {

/// A place in that order.
struct RunKey {
  UnixTime started_at = 0;
  JobRow row = 0;

  auto operator<=>(const RunKey&) const = default;
};

inline constexpr RunKey before_all_runs{std::numeric_limits<UnixTime>::min()};
inline constexpr RunKey after_all_runs{std::numeric_limits<UnixTime>::max()};

/// Enough of a run to decide whether to load it.
struct RunBrief {
  RunKey key;
  std::uint32_t node_count = 0;
  std::string user;
  std::string name;
};

/// One page of the runs beyond `key`, the nearest first. It is empty at the end. With a `cluster`, other
/// clusters' runs are passed over, since their nodes may have the same names.
std::vector<RunBrief> load_runs_before(Database& database, const std::string& cluster, RunKey key);
std::vector<RunBrief> load_runs_after(Database& database, const std::string& cluster, RunKey key);

/// It goes through an index of all jobs.
bool has_other_clusters(Database& database, const std::string& cluster);

/// Of every cluster. It goes through an index of them all.
std::size_t count_runs(Database& database);

}  // namespace sadvise::db
