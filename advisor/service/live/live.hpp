#pragma once

#include <atomic>
#include <functional>

#include "advisor/service/live/hints_directory.hpp"
#include "advisor/service/live/ledger.hpp"
#include "advisor/service/live/monitor.hpp"
#include "advisor/service/live/weights.hpp"

namespace sadvise::service {

/// What only the daemon has: the running cluster, and the jobs that pass through it.
class Live {
 public:
  /// `read_snapshot` gives slurmctld's state, or throws. `set_weights` may be empty.
  Live(std::function<Snapshot()> read_snapshot, SetWeights set_weights,
       std::optional<HintsDirectory> rules_files);

  Submissions submissions;
  Weights weights;
  Ledger ledger;
  const std::optional<HintsDirectory> hints_directory;
  std::atomic<std::size_t> requests_from_jobs = 0;

 private:
  std::optional<Snapshot> observe(Clock::time_point begun_at);

  std::function<Snapshot()> read_snapshot_;
  bool unreachable_ = false;

 public:
  /// Last, since its thread uses all the rest.
  Monitor monitor;
};

}  // namespace sadvise::service
