#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "db/database.hpp"
#include "models/core/records.hpp"

namespace sadvise::db {

/// A job's key inside one database.
using JobRow = std::int64_t;

/// Adds the run or updates it. Its start, its decision and its steps are saved by the functions below. A
/// user's name is never replaced by a numeric id.
JobRow save_job(Database& database, const JobRecord& job);

/// Saves the job's prediction and tier, unless its start was recorded before or it was imported: a prediction
/// must not come from a history that already holds the job.
void record_start(Database& database, const JobRecord& job);

/// Saves the user id of a run's owner. If `name` is more than that id as text, it is also given to the user's
/// earlier runs whose name could not be looked up.
void record_owner(Database& database, JobRow job, std::uint32_t user_id, const std::string& name);

struct ImportCounts {
  std::size_t added = 0;
  /// Known runs whose end the daemon had missed.
  std::size_t completed = 0;
  std::size_t known = 0;
  /// Those of `known` that are stored with the times of another zone.
  std::size_t in_other_zone = 0;
};

/// Adds the ended runs that are new. A run is known by its id and its start, since not every dump has the
/// cluster, the submit time or the restarts.
ImportCounts import_jobs(Database& database, const std::vector<JobRecord>& jobs);

/// Gives each of the cluster's waiting and running jobs the end that `end_of` has for it, if any. Only the
/// job's key is filled in.
void close_lost_jobs(Database& database, const std::string& cluster,
                     const std::function<std::optional<RunEnd>(const JobRecord&)>& end_of);

struct KnownRun {
  JobRow row = 0;
  std::uint32_t user_id = 0;
  bool has_ended = false;
};

/// The newest run that the daemon has recorded under Slurm's own number, unless it was over before
/// `alive_at`.
/// Of a requeued job, a run that has the step `step_id` comes first.
std::optional<KnownRun> find_run(Database& database, std::uint32_t slurm_id, UnixTime alive_at,
                                 const std::string& step_id = {}, std::optional<std::uint32_t> restarts = {});

/// It takes the place of the decision at the job's submission, and keeps that one's request.
void add_start_decision(Database& database, JobRow job, Decision decision,
                        const std::string& submission_token);

/// The highest Slurm job id among the last 1,000 jobs that the daemon recorded. 0 if there is none.
std::uint32_t newest_slurm_id(Database& database);

// Each of the next four may be repeated, and a step's end may come before the step.

void add_decision(Database& database, const Decision& decision);

/// Links a job to the decision with this token, if that was made for this user. With `is_guess`, an existing
/// link is kept.
void link_decision(Database& database, JobRow job, const std::string& token, std::uint32_t user_id,
                   bool is_guess);

void save_step(Database& database, JobRow job, const StepRecord& step);
void finish_step(Database& database, JobRow job, const std::string& step_id, double elapsed_seconds);

/// The step has started, and with `has_hints` it has got what it was sent.
void confirm_step(Database& database, JobRow job, const std::string& step_id, bool has_hints);

void add_resumption(Database& database, JobRow job, const Resumption& resumption);

std::size_t count_jobs(Database& database);

/// The cluster whose jobs the daemon has recorded. Empty if all were imported.
std::string own_cluster(Database& database);

/// Visits whole records in the order in which they were stored: all, or the runs of one id. An array's id
/// gives its tasks. The database is locked for one page of them at a time, by another thread, so this must
/// not be called within a read or a write.
void for_each_job(Database& database, const std::optional<std::string>& id,
                  const std::function<void(JobRecord&&)>& visit);

/// The next of those pages, which is empty at the end.
std::vector<JobRecord> load_jobs_after(Database& database, JobRow last);

std::vector<JobRecord> load_jobs(Database& database, const std::vector<JobRow>& rows);

}  // namespace sadvise::db
