#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "advisor/protocol/selector_messages.hpp"
#include "advisor/system/rate_limiter.hpp"

namespace sadvise::jobs {

namespace wire = protocol::selector;

/// What the daemon knows of the selector inside slurmctld. Any thread may use it.
class SelectorState {
 public:
  /// The selector reports four times a second. This outlasts a restart of slurmctld.
  static constexpr std::chrono::seconds silence_until_gone{10};

  void on_report(const wire::Counts& counts, Clock::time_point now) {
    const std::scoped_lock lock(mutex_);
    counts_ = counts;
    heard_at_ = now;
  }

  /// While it is, no weight is changed.
  bool is_connected(Clock::time_point now) const {
    const std::scoped_lock lock(mutex_);
    return heard_at_ && now - *heard_at_ < silence_until_gone;
  }

  /// Since slurmctld's start.
  wire::Counts counts() const {
    const std::scoped_lock lock(mutex_);
    return counts_;
  }

  /// Why the daemon cannot listen for it.
  std::optional<std::string> socket_problem() const {
    const std::scoped_lock lock(mutex_);
    return socket_problem_;
  }
  void set_socket_problem(std::string problem) {
    const std::scoped_lock lock(mutex_);
    socket_problem_ = std::move(problem);
  }

 private:
  mutable std::mutex mutex_;
  wire::Counts counts_;
  std::optional<Clock::time_point> heard_at_;
  std::optional<std::string> socket_problem_;
};

}  // namespace sadvise::jobs
