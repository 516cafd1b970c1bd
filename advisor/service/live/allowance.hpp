#pragma once

#include <algorithm>
#include <chrono>

namespace sadvise::service {

using Clock = std::chrono::steady_clock;

/// Caps how often something happens: `burst` times at once, and then once each `interval`.
class Allowance {
 public:
  Allowance(int burst, Clock::duration interval) : interval_(interval), window_(burst * interval) {}

  bool take(Clock::time_point now) {
    const Clock::time_point repaid_at = std::max(repaid_at_, now) + interval_;
    if (repaid_at > now + window_) return false;
    repaid_at_ = repaid_at;
    return true;
  }

 private:
  Clock::duration interval_;
  Clock::duration window_;
  Clock::time_point repaid_at_;
};

}  // namespace sadvise::service
