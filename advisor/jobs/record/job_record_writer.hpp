#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>

#include "advisor/jobs/record/job_watch.hpp"
#include "advisor/jobs/record/spool.hpp"
#include "advisor/protocol/job_event.hpp"
#include "advisor/protocol/profile.hpp"
#include "db/job_queries.hpp"
#include "models/core/operations.hpp"

namespace sadvise::jobs {

class Metrics;

/// Takes what happens to jobs into the spool at once, and from there to the database in batches, so that no
/// job waits for the database. An event of a job waits until Slurm has shown that job, and is dropped unless
/// it came from the job's owner.
class JobRecordWriter {
 public:
  /// Takes up the events in the spool that the database does not have.
  JobRecordWriter(db::Database& database, const std::filesystem::path& spool, Metrics& metrics,
                  Spool::Limits limits = {});

  struct Source {
    std::uint32_t job = 0;
    std::uint32_t user_id = 0;
  };

  // These outlive the daemon, though not a power cut, and never fail: the job is waiting for its advice.
  void record_decision(Decision decision);
  void record_start(std::uint32_t job, protocol::StartDecision start);
  void record_token(Source source, std::string token, bool is_guess);
  void record_step(Source source, StepRecord step);
  void record_confirmation(Source source, protocol::StepConfirmation confirmation);

  // Outcomes. They return once they and all earlier events are on the disk; otherwise it is an Error.
  void record_step_end(Source source, std::string step_id, double elapsed_seconds);
  void record_profile(Source source, const protocol::StoreProfile& report);

  /// Records the jobs that have changed.
  void see(const Snapshot& snapshot);

  /// Fills in the prediction and the tier of a job that is seen to have started.
  using OnStart = std::function<void(JobRecord&)>;

  /// Moves the events to the database. If that fails, they are kept for the next call. Returns whether there
  /// is a new outcome to learn from.
  bool store(const OnStart& on_start = {});

  /// Whether `store` has taken in timings of collectives since the last call.
  bool take_new_timings() { return has_new_timings_.exchange(false); }

  /// Leaves nothing on the disk of the events that the database has.
  void erase_stored_events() { spool_.erase_stored(); }

  std::size_t backlog() const { return spool_.backlog(); }

 private:
  /// Events whose job is not known yet, by their number in the spool.
  using Waiting = std::map<std::uint64_t, protocol::JobEvent>;
  class Batch;

  bool add(protocol::JobEvent event);
  void add_durably(protocol::JobEvent event);
  void take_observed();
  bool store_batch(const std::vector<Spool::Entry>& entries, bool is_last, const OnStart& on_start);

  db::Database& database_;
  Metrics& metrics_;
  Spool spool_;
  std::atomic<std::uint64_t> overflowed_ = 0;
  std::atomic<bool> has_new_timings_ = false;

  const UnixTime opened_at_;

  /// What `see` has found since the last `store`.
  struct Observed {
    std::string cluster;
    UnixTime taken_at = 0;
    bool has_lost_jobs = false;
    std::uint64_t unseen_jobs = 0;
  };

  /// Guards the next two, so that `see` never waits for the database.
  std::mutex watching_;
  JobWatch watch_;
  Observed observed_;

  /// Guards the rest, and is taken before `watching_`.
  std::mutex storing_;
  std::string cluster_;
  UnixTime last_snapshot_at_ = 0;
  bool has_lost_jobs_ = false;
  Losses unsaved_losses_;
  Waiting waiting_;
  std::uint64_t taken_through_ = 0;
};

}  // namespace sadvise::jobs
