#pragma once

#include <algorithm>
#include <chrono>

namespace sadvise {

using Clock = std::chrono::steady_clock;

/// Caps how often something happens: `burst` times at once, and then once each `interval`.
class RateLimiter {
 public:
  RateLimiter(int burst, Clock::duration interval) : interval_(interval), window_(burst * interval) {}

  bool take(Clock::time_point now) {
    const Clock::time_point drained_at = std::max(drained_at_, now) + interval_;
    if (drained_at > now + window_) return false;
    drained_at_ = drained_at;
    return true;
  }

 private:
  Clock::duration interval_;
  Clock::duration window_;
  Clock::time_point drained_at_;
};

}  // namespace sadvise
