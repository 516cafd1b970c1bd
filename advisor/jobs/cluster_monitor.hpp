#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "advisor/system/rate_limiter.hpp"
#include "advisor/system/timed_worker.hpp"
#include "models/core/snapshot.hpp"

namespace sadvise::jobs {

struct ClusterView {
  Snapshot snapshot;
  /// When the reading began. The snapshot holds whatever slurmctld did before then.
  Clock::time_point begun_at;

  const SlurmJob* find_job(std::uint32_t id) const;
};

/// The one reader of slurmctld. Requests use its cached view, so their number does not set the controller's
/// load.
class ClusterMonitor {
 public:
  /// `read` runs on a thread of its own. It gives nothing if the controller cannot be reached.
  using Read = std::function<std::optional<Snapshot>(Clock::time_point begun_at)>;
  /// Gives a running step's nodes in the order of their ranks, or throws. It has a thread of its own too.
  using ReadStep =
      std::function<std::vector<std::string>(std::uint32_t job, std::uint32_t step, StepManager)>;
  explicit ClusterMonitor(Read read, ReadStep read_step = {});

  /// Null if the last reading failed or is overdue.
  std::shared_ptr<const ClusterView> latest() const;

  /// Waits for a view that begins after now. Gives the latest instead if that would take longer than
  /// `patience`, or if such calls come too often.
  std::shared_ptr<const ClusterView> fresh(Clock::duration patience);

  /// Empty if Slurm may not be asked or does not tell within `patience`, or if such calls come too often.
  std::vector<std::string> nodes_of_step(std::uint32_t job, std::uint32_t step, Clock::duration patience);

  /// The time from one reading to the next, when nobody asks for more.
  Clock::duration usual_period() const;

  void await_first_reading(Clock::duration patience);

  /// Reads more often until then.
  void watch_closely(Clock::time_point until);

 private:
  void run(const std::stop_token& stop);
  std::shared_ptr<const ClusterView> usable_view() const;
  Clock::duration period() const;
  bool is_reading_due(Clock::time_point rested_from);
  void keep_to(const std::optional<CallLimit>& limit);

  Read read_;
  ReadStep read_step_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::shared_ptr<const ClusterView> view_;
  Clock::duration reading_time_{};
  Clock::time_point watched_until_;
  std::optional<CallLimit> call_limit_;
  RateLimiter extra_readings_;
  RateLimiter step_readings_{50, std::chrono::milliseconds(50)};
  bool wanted_ = false;
  std::timed_mutex step_reader_mutex_;
  TimedWorker<std::vector<std::string>> step_reader_;
  std::jthread thread_;
};

}  // namespace sadvise::jobs
