#pragma once

#include <ctime>
#include <functional>

#include "advisor/service/live/gate.hpp"
#include "advisor/service/live/hints_directory.hpp"
#include "advisor/service/live/ledger.hpp"
#include "advisor/service/live/metrics.hpp"
#include "advisor/service/live/monitor.hpp"
#include "advisor/service/live/pause.hpp"
#include "advisor/service/live/settings.hpp"
#include "advisor/service/live/weights.hpp"

namespace sadvise::service {

/// The state of the database at the daemon's last look, for those who must not wait for it.
struct Books {
  /// Why the last notes could not be stored.
  std::optional<std::string> problem;
  Losses losses;
  std::optional<UnixTime> backed_up_at;
};

/// What only the daemon has: the running cluster, and the jobs that pass through it.
class Live {
 public:
  /// `read_snapshot` gives slurmctld's state, or throws. `set_weights` may be empty.
  Live(const Config& config, db::Database& database, std::function<Snapshot()> read_snapshot,
       SetWeights set_weights);

  Books books() const;
  void set_books(Books books);

  const UnixTime started_at = std::time(nullptr);
  Settings settings;
  Pause pause;
  Gate gate;
  Metrics metrics;
  Submissions submissions;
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
