#pragma once

#include <optional>
#include <string>
#include <vector>

#include "db/job_queries.hpp"

// The stored fit of the history, and the changes to the jobs since it was made.

namespace sadvise::db {

/// One state of the stored jobs.
struct JobsPosition {
  JobRow last_job = 0;
  std::int64_t last_change = 0;
};

JobsPosition jobs_position(Database& database);

bool were_jobs_deleted(Database& database, JobsPosition since);

/// Ascending: the jobs that have been added with their end, have ended, or have changed after that. Nothing
/// if they are more than `max_jobs`, or if jobs were deleted.
std::optional<std::vector<JobRow>> load_changed_jobs(Database& database, JobsPosition since,
                                                     std::size_t max_jobs);

/// The earliest start among the jobs that were imported after the stored fit was made.
std::optional<UnixTime> first_start_imported_since_fit(Database& database);

struct FittedHistory {
  std::string inputs_digest;
  /// From before its first job was read.
  JobsPosition position;
  std::string checksum;
  std::string bytes;
};

std::optional<FittedHistory> load_fitted_history(Database& database);

/// Replaces the last one, unless jobs were deleted meanwhile, since it may hold what had to be forgotten. It
/// does not wait for another program's lock.
void save_fitted_history(Database& database, const FittedHistory& fitted);

/// Overwrites it in the file too. Without one, nothing is written.
void delete_fitted_history(Database& database);

}  // namespace sadvise::db
