#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "advisor/system/rate_limiter.hpp"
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
  explicit ClusterMonitor(Read read);

  /// Null if the last reading failed or is overdue.
  std::shared_ptr<const ClusterView> latest() const;

  /// Waits for a view that begins after now. Gives the latest instead if that would take longer than
  /// `patience`, or if such calls come too often.
  std::shared_ptr<const ClusterView> fresh(Clock::duration patience);

  void await_first_reading(Clock::duration patience);

  /// Reads more often until then.
  void watch_closely(Clock::time_point until);

 private:
  void run(const std::stop_token& stop);
  std::shared_ptr<const ClusterView> usable_view() const;
  Clock::duration period() const;

  Read read_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::shared_ptr<const ClusterView> view_;
  Clock::duration reading_time_{};
  Clock::time_point watched_until_;
  RateLimiter extra_readings_{20, std::chrono::milliseconds(500)};
  bool wanted_ = false;
  std::jthread thread_;
};

}  // namespace sadvise::jobs
