#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>

#include "advisor/protocol/note.hpp"
#include "advisor/protocol/profile.hpp"
#include "advisor/service/live/job_watch.hpp"
#include "advisor/service/live/spool.hpp"
#include "db/job_queries.hpp"
#include "models/core/operations.hpp"

namespace sadvise::service {

class Metrics;

/// Takes what happens to jobs into the spool at once, and from there to the database in batches, so that no
/// job waits for the database. A note on a job waits until Slurm has shown that job, and is dropped unless it
/// came from the job's owner.
class Ledger {
 public:
  /// Takes up the notes in the spool that the database does not have.
  Ledger(db::Database& database, const std::filesystem::path& spool, Metrics& metrics,
         Spool::Limits limits = {});

  struct Source {
    std::uint32_t job = 0;
    std::uint32_t user_id = 0;
  };

  // These outlive the daemon, though not a power cut, and never fail: the job is waiting for its advice.
  void note_decision(Decision decision);
  void note_token(Source source, std::string token, bool is_guess);
  void note_step(Source source, StepRecord step);
  void note_confirmation(Source source, protocol::StepConfirmation confirmation);

  // Outcomes. They return once they and all earlier notes are on the disk; otherwise it is an Error.
  void note_step_end(Source source, std::string step_id, double elapsed_seconds);
  void note_profile(Source source, const protocol::StoreProfile& report);

  /// Notes the jobs that have changed.
  void see(const Snapshot& snapshot);

  /// Fills in the prediction and the tier of a job that is seen to have started.
  using OnStart = std::function<void(JobRecord&)>;

  /// Moves the notes to the database. If that fails, they are kept for the next call. Returns whether there
  /// is a new outcome to learn from.
  bool store(const OnStart& on_start = {});

  /// Leaves nothing on the disk of the notes that the database has.
  void erase_stored_notes() { spool_.erase_stored(); }

  std::size_t backlog() const { return spool_.backlog(); }

 private:
  /// Notes whose job is not known yet, by their number in the spool.
  using Waiting = std::map<std::uint64_t, protocol::Note>;
  class Batch;

  bool add(protocol::Note note);
  void add_for_good(protocol::Note note);
  bool store_batch(const std::vector<Spool::Entry>& entries, bool is_last, const OnStart& on_start);

  db::Database& database_;
  Metrics& metrics_;
  Spool spool_;
  std::atomic<std::uint64_t> overflowed_ = 0;

  /// Guards the rest.
  std::mutex storing_;
  JobWatch watch_;
  const UnixTime opened_at_;
  std::string cluster_;
  UnixTime last_snapshot_at_ = 0;
  bool has_lost_jobs_ = false;
  Losses unsaved_losses_;
  Waiting waiting_;
  std::uint64_t taken_through_ = 0;
};

}  // namespace sadvise::service
