#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "advisor/service/live/allowance.hpp"
#include "models/core/snapshot.hpp"

namespace sadvise::service {

struct View {
  Snapshot snapshot;
  /// When the reading began. The snapshot holds whatever slurmctld did before then.
  Clock::time_point begun_at;

  const SlurmJob* find_job(std::uint32_t id) const;
};

/// The one reader of slurmctld. Requests use its cached view, so their number does not set the controller's
/// load.
class Monitor {
 public:
  /// `read` runs on a thread of its own. It gives nothing if the controller cannot be reached.
  using Read = std::function<std::optional<Snapshot>(Clock::time_point begun_at)>;
  explicit Monitor(Read read);

  /// Null if the last reading failed or is overdue.
  std::shared_ptr<const View> latest() const;

  /// Waits for a view that begins after now. Gives the latest instead if that would take longer than
  /// `patience`, or if such wishes come too often.
  std::shared_ptr<const View> fresh(Clock::duration patience);

  void await_first_reading(Clock::duration patience);

  /// Reads more often until then.
  void watch_closely(Clock::time_point until);

 private:
  void run(const std::stop_token& stop);
  std::shared_ptr<const View> usable_view() const;
  Clock::duration period() const;

  Read read_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::shared_ptr<const View> view_;
  Clock::duration reading_time_{};
  Clock::time_point watched_until_;
  Allowance extra_readings_{20, std::chrono::milliseconds(500)};
  bool wanted_ = false;
  std::jthread thread_;
};

}  // namespace sadvise::service
