#include "advisor/jobs/policy/request_limiter.hpp"

#include "models/core/error.hpp"

namespace sadvise::jobs {
namespace {

constexpr int max_open_commands_per_user = 16;
constexpr int max_open_commands = 64;

[[noreturn]] void refuse(const std::string& cause) {
  throw Error("sadvised refuses the request: " + cause + "; try again shortly", Fault::unavailable);
}

}  // namespace

void RequestLimiter::admit_job(std::uint32_t user_id, Clock::time_point now) {
  const std::scoped_lock lock(mutex_);
  if (!by_user_[user_id].job_requests.take(now)) refuse("your jobs ask more than 1,000 times a second");
}

bool RequestLimiter::may_plan(Clock::time_point now) {
  const std::scoped_lock lock(mutex_);
  return plans_.take(now);
}

RequestLimiter::Ticket RequestLimiter::admit_command(std::uint32_t user_id, Clock::time_point now) {
  const std::scoped_lock lock(mutex_);
  Use& use = by_user_[user_id];
  if (use.open_commands >= max_open_commands_per_user) refuse("too many of your commands are running");
  if (open_commands_ >= max_open_commands) refuse("too many commands are running");
  if (!use.commands.take(now)) refuse("you send more than 20 commands a second");
  ++use.open_commands;
  ++open_commands_;
  return {&use, [this](Use* own) {
            const std::scoped_lock leaving(mutex_);
            --own->open_commands;
            --open_commands_;
          }};
}

}  // namespace sadvise::jobs
