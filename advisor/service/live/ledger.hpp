#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <tuple>
#include <vector>

#include "advisor/protocol/profile.hpp"
#include "advisor/service/live/allowance.hpp"
#include "db/job_queries.hpp"
#include "models/core/snapshot.hpp"

namespace sadvise::service {

/// Takes what happens to jobs and writes it to the database in batches, so that no job waits for a disk.
/// A note on a job waits until a snapshot shows that job, and is dropped unless it came from the job's owner.
class Ledger {
 public:
  struct Source {
    std::uint32_t job = 0;
    std::uint32_t user_id = 0;
  };

  void note_decision(Decision decision);
  void note_token(Source source, std::string token, bool is_guess);
  void note_step(Source source, StepRecord step);
  void note_step_end(Source source, std::string step_id, double elapsed_seconds);
  void note_profile(Source source, const protocol::StoreProfile& report);

  /// Fills in the prediction and the tier of a job that is seen to have started.
  using OnStart = std::function<void(JobRecord&)>;

  /// Writes the notes, and the jobs that have changed, in one transaction. If that fails, they are kept for
  /// the next call. Returns whether there is a new outcome to learn from. For one thread.
  bool write(db::Database& database, const Snapshot& snapshot, Clock::time_point now,
             const OnStart& on_start = {});

 private:
  struct Note {
    /// Absent for a decision, which comes before its job.
    std::optional<Source> source;
    std::function<void(db::Database&, db::JobRow)> write;
    Clock::time_point made_at = Clock::now();
  };

  /// What was last written of a run.
  struct Written {
    db::JobRow row = 0;
    std::uint32_t user_id = 0;
    bool has_ended = false;
    std::tuple<UnixTime, std::uint32_t, std::string, std::string> mark;
  };
  using WrittenJobs = std::map<std::uint32_t, Written>;

  struct Progress {
    WrittenJobs written;
    /// The jobs that have changed and have a start.
    std::vector<db::JobRow> started;
    bool has_outcome = false;
  };

  void add(Note note);
  Progress write_jobs(db::Database& database, const Snapshot& snapshot) const;
  /// Returns the notes that must wait for their job.
  static std::vector<Note> write_notes(db::Database& database, std::vector<Note>& notes,
                                       Clock::time_point now, Progress& progress);

  std::mutex mutex_;
  std::vector<Note> notes_;
  std::optional<WrittenJobs> written_;
};

}  // namespace sadvise::service
