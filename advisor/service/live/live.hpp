#pragma once

#include <atomic>
#include <ctime>
#include <functional>

#include "advisor/service/live/gate.hpp"
#include "advisor/service/live/hints_directory.hpp"
#include "advisor/service/live/ledger.hpp"
#include "advisor/service/live/metrics.hpp"
#include "advisor/service/live/monitor.hpp"
#include "advisor/service/live/pause.hpp"
#include "advisor/service/live/settings.hpp"
#include "advisor/service/live/unasked_jobs.hpp"
#include "advisor/service/live/weights.hpp"

namespace sadvise::service {

/// The state of the database at the daemon's last look, for those who must not wait for it.
struct Books {
  /// Why the last notes could not be stored.
  std::optional<std::string> problem;
  Losses losses;
  std::optional<UnixTime> backed_up_at;
  /// When a daemon last found no database, and began with an empty one.
  std::optional<UnixTime> found_missing_at;
};

/// What only the daemon has: the running cluster, and the jobs that pass through it.
class Live {
 public:
  /// `read_snapshot` gives slurmctld's state, or throws. `set_weights` may be empty.
  Live(const Config& config, db::Database& database, std::function<Snapshot()> read_snapshot,
       SetWeights set_weights);

  /// Why hints and verdicts cannot be written at the moment.
  std::optional<std::string> hints_problem() const {
    return hints_directory ? hints_directory->problem() : std::nullopt;
  }

  Books books() const;
  void set_books(Books books);

  const UnixTime started_at = std::time(nullptr);
  /// The database has been deleted under this daemon, and written again.
  std::atomic<bool> database_was_rewritten = false;
  Settings settings;
  Pause pause;
  Gate gate;
  Metrics metrics;
  Submissions submissions;
  UnaskedJobs unasked_jobs;
  Weights weights;
  Ledger ledger;
  const std::optional<HintsDirectory> hints_directory;

 private:
  std::optional<Snapshot> observe(Clock::time_point begun_at);

  std::function<Snapshot()> read_snapshot_;
  bool unreachable_ = false;
  mutable std::mutex books_mutex_;
  Books books_;

 public:
  /// Last, since its thread uses all the rest.
  Monitor monitor;
};

}  // namespace sadvise::service
