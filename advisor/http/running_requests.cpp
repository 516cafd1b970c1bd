#include "advisor/http/running_requests.hpp"

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include "models/core/error.hpp"

namespace sadvise::http {
namespace {

/// A job's request takes a few milliseconds.
constexpr std::chrono::milliseconds time_at_usual_priority{100};
/// Such a thread gets a thirtieth of the processor time of a usual one that competes with it.
constexpr int low_nice_value = 15;

std::chrono::nanoseconds processor_time(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

RunningRequests::RunningRequests()
    : checker_([this](const std::stop_token&) {
        lower_priorities();
        return time_at_usual_priority;
      }) {}

std::shared_ptr<RunningRequests::Request> RunningRequests::add(std::uint32_t user_id,
                                                               const std::string& nonce) {
  std::unique_lock lock(mutex_);
  check_open();
  const auto request = requests_.emplace(requests_.end());
  request->user_id = user_id;
  request->nonce = nonce;
  request->thread = gettid();
  pthread_getcpuclockid(pthread_self(), &request->processor_clock);
  lock.unlock();
  return {&*request, [this, request](Request*) {
            const std::scoped_lock leaving(mutex_);
            requests_.erase(request);
            has_ended_.notify_all();
          }};
}

std::optional<double> RunningRequests::share_done(std::uint32_t user_id, const std::string& nonce) const {
  const std::scoped_lock lock(mutex_);
  for (const Request& request : requests_) {
    if (request.user_id == user_id && request.nonce == nonce) return request.share.load();
  }
  return std::nullopt;
}

void RunningRequests::check_open() const {
  if (is_closed_) throw Error("sadvised is stopping", Fault::unavailable);
}

bool RunningRequests::close(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  is_closed_ = true;
  return has_ended_.wait_for(lock, patience, [&] { return requests_.empty(); });
}

void RunningRequests::lower_priorities() {
  const std::scoped_lock lock(mutex_);
  for (Request& request : requests_) {
    if (request.has_low_priority || processor_time(request.processor_clock) < time_at_usual_priority)
      continue;
    // On Linux, each thread has a nice value of its own.
    setpriority(PRIO_PROCESS, request.thread, low_nice_value);
    request.has_low_priority = true;
  }
}

}  // namespace sadvise::http
