#pragma once

#include <string>
#include <vector>

#include "db/job_queries.hpp"
#include "models/schedules/profile.hpp"

namespace sadvise::db {

/// After save_profile. They are kept only if this is the job's longest profile.
void save_node_times(Database& database, JobRow job, const std::string& step, const Profile& profile);

struct JobNodeTimes {
  UnixTime started_at = 0;
  std::string user;
  std::string program;
  std::string words;
  /// The job's own hostlist, as Slurm gave it.
  std::string job_nodes;
  double run_seconds = 0;
  std::vector<NodeTime> nodes;
};

/// Newest first, until they have `max_nodes` together.
std::vector<JobNodeTimes> load_node_times(Database& database, std::size_t max_nodes);

}  // namespace sadvise::db
