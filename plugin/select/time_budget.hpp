#pragma once

#include <algorithm>
#include <chrono>
#include <deque>

namespace sadvise::selector {

using Clock = std::chrono::steady_clock;

/// Limits the time that the selector adds under slurmctld's locks, by its waits and by its own work.
class TimeBudget {
 public:
  static constexpr std::chrono::seconds window{10};
  static constexpr Clock::duration most_per_window = Clock::duration(window) / 50;
  static constexpr std::chrono::seconds shortest_pause{1};
  static constexpr std::chrono::seconds longest_pause{32};

  /// Whether a question may take `time` from now on. A job that was asked about before and did not start may
  /// use only half of the budget: a limit can make Slurm select for hundreds of such jobs on every pass.
  bool allows(Clock::duration time, bool is_repeat, Clock::time_point now) {
    for (; !uses_.empty() && uses_.front().ended_at <= now - window; uses_.pop_front())
      spent_ -= uses_.front().time;
    return now >= paused_until_ && (is_repeat ? 2 * spent_ : spent_) + time <= most_per_window;
  }

  void spend(Clock::time_point begun_at, Clock::time_point ended_at) {
    uses_.push_back({ended_at, ended_at - begun_at});
    spent_ += ended_at - begun_at;
  }

  /// After a late or senseless answer. Each pause in a row is twice as long.
  void pause(Clock::time_point now) {
    paused_until_ = now + next_pause_;
    next_pause_ = std::min(2 * next_pause_, longest_pause);
  }

  void on_good_answer() { next_pause_ = shortest_pause; }
  bool has_paused_since_good_answer() const { return next_pause_ > shortest_pause; }

 private:
  struct Use {
    Clock::time_point ended_at;
    Clock::duration time;
  };

  std::deque<Use> uses_;
  Clock::duration spent_{};
  Clock::time_point paused_until_;
  std::chrono::seconds next_pause_ = shortest_pause;
};

}  // namespace sadvise::selector
