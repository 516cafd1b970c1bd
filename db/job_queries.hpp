#pragma once

#include <functional>
#include <optional>
#include <string>

#include "db/database.hpp"
#include "models/core/records.hpp"

namespace sadvise::db {

/// A job's key inside one database.
using JobRow = std::int64_t;

/// Adds the run or brings it up to date. Its first prediction stays; its decision and steps are saved apart.
JobRow save_job(Database& database, const JobRecord& job);

/// Marks as UNKNOWN the cluster's waiting and running jobs for which `is_lost` holds: their end was missed.
void close_lost_jobs(Database& database, const std::string& cluster, const std::function<bool(JobRow)>& is_lost);

void add_decision(Database& database, const Decision& decision);

/// Ties a job to the decision with this token, if that was made for this user. A guess never replaces a tie.
void link_decision(Database& database, JobRow job, const std::string& token, std::uint32_t user_id, bool is_guess);

void save_step(Database& database, JobRow job, const StepRecord& step);
void finish_step(Database& database, JobRow job, const std::string& step_id, double elapsed_seconds);

std::size_t count_jobs(Database& database);

/// Visits whole records in the order of their submission: all, or the runs of one id. An array's id gives its tasks.
void for_each_job(Database& database, const std::optional<std::string>& id, const std::function<void(JobRecord&&)>& visit);

}  // namespace sadvise::db
