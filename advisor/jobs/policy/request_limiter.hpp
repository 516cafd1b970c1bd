#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "advisor/system/rate_limiter.hpp"

namespace sadvise::jobs {

/// Keeps one user from taking the daemon away from the others. Past a limit, admission is an Error at once.
class RequestLimiter {
 public:
  void admit_job(std::uint32_t user_id, Clock::time_point now);

  /// Whether a submission's nodes may be searched for. That is the costliest work that jobs cause, and in a
  /// storm of them it is in vain: no lease opens while another job is on its way.
  bool may_plan(Clock::time_point now);

  /// Commands may take long, so their number at one time is limited too. A command counts until its ticket is
  /// gone.
  using Ticket = std::shared_ptr<void>;
  [[nodiscard]] Ticket admit_command(std::uint32_t user_id, Clock::time_point now);

 private:
  struct Use {
    /// An array's tasks all ask in one user's name.
    RateLimiter job_requests{2000, std::chrono::milliseconds(1)};
    RateLimiter commands{200, std::chrono::milliseconds(50)};
    int open_commands = 0;
  };

  std::mutex mutex_;
  std::unordered_map<std::uint32_t, Use> by_user_;
  int open_commands_ = 0;
  RateLimiter plans_{20, std::chrono::milliseconds(100)};
};

}  // namespace sadvise::jobs
