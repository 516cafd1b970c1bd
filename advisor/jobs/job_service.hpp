#pragma once

#include <atomic>
#include <ctime>
#include <functional>

#include "advisor/jobs/cluster_monitor.hpp"
#include "advisor/jobs/launch/incomplete_nodes.hpp"
#include "advisor/jobs/metrics.hpp"
#include "advisor/jobs/policy/pause.hpp"
#include "advisor/jobs/policy/request_limiter.hpp"
#include "advisor/jobs/policy/settings.hpp"
#include "advisor/jobs/record/job_record_writer.hpp"
#include "advisor/jobs/select/selector_state.hpp"
#include "advisor/jobs/steer/unasked_jobs.hpp"
#include "advisor/jobs/steer/weight_lease.hpp"
#include "advisor/mpi/hints_directory.hpp"

namespace sadvise::jobs {

/// A copy of the database's state, for threads that must not wait for the database.
struct DatabaseStatus {
  /// Why the last events could not be stored.
  std::optional<std::string> problem;
  Losses losses;
  std::optional<UnixTime> backed_up_at;
  /// When a daemon last found no database, and began with an empty one.
  std::optional<UnixTime> found_missing_at;
};

/// The daemon's state for serving jobs: the running cluster, the steering, and the records on their way to
/// the disk.
class JobService {
 public:
  /// `read_snapshot` gives slurmctld's state, or throws. The other two functions may be empty.
  JobService(const Config& config, db::Database& database, std::function<Snapshot()> read_snapshot,
             SetWeights set_weights, ClusterMonitor::ReadStep read_step = {});

  /// Why slurmctld could not be read, if the last reading failed.
  std::optional<std::string> slurm_problem() const;

  /// Why hints and verdicts cannot be written at the moment.
  std::optional<std::string> hints_problem() const {
    return hints_directory ? hints_directory->problem() : std::nullopt;
  }

  /// Writes to the spool what the last reading of Slurm has shown. For one thread, a few times a second, so
  /// that a slow disk does not hold up that reading.
  void record_cluster_changes();

  DatabaseStatus database_status() const;
  void set_database_status(DatabaseStatus database_status);

  const UnixTime started_at = std::time(nullptr);
  /// The database has been deleted under this daemon, and written again.
  std::atomic<bool> database_was_rewritten = false;
  Settings settings;
  Pause pause;
  RequestLimiter request_limiter;
  Metrics metrics;
  Submissions submissions;
  UnaskedJobs unasked_jobs;
  IncompleteNodes incomplete_nodes;
  WeightManager weights;
  SelectorState selector;

 private:
  WeightLease lease_;

 public:
  NodeSteering& steering = lease_;
  JobRecordWriter records;
  const std::optional<HintsDirectory> hints_directory;

 private:
  std::optional<Snapshot> observe(Clock::time_point begun_at);
  /// Returns the one before.
  std::optional<std::string> exchange_slurm_problem(std::optional<std::string> problem);

  std::function<Snapshot()> read_snapshot_;
  Clock::time_point last_recorded_view_;
  std::mutex guesses_mutex_;
  /// Submissions' tokens, each with the job that it is taken to belong to.
  std::vector<std::pair<JobRecordWriter::Source, std::string>> guessed_tokens_;
  mutable std::mutex status_mutex_;
  DatabaseStatus database_status_;
  std::optional<std::string> slurm_problem_;

 public:
  /// Last, since its thread uses all the rest.
  ClusterMonitor monitor;
};

}  // namespace sadvise::jobs
