#pragma once

#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <ctime>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "advisor/system/periodic.hpp"

namespace sadvise::http {

/// The requests that are being answered, each on a thread that ends with it. One that takes much processor
/// time gets a low priority, so that it delays neither a job's request nor a slurmctld on the same host.
class RunningRequests {
 public:
  struct Request {
    std::uint32_t user_id = 0;
    std::string nonce;
    pid_t thread = 0;
    clockid_t processor_clock = 0;
    bool has_low_priority = false;
    /// How much of it is done.
    std::atomic<double> share = 0;
  };

  RunningRequests();

  /// Adds the request of the calling thread, until the result is gone. After `close` it is an Error.
  [[nodiscard]] std::shared_ptr<Request> add(std::uint32_t user_id, const std::string& nonce);

  std::optional<double> share_done(std::uint32_t user_id, const std::string& nonce) const;

  /// An Error after `close`.
  void check_open() const;

  /// Takes no further request, and waits for the running ones. Returns whether they all ended in time.
  bool close(std::chrono::milliseconds patience);

 private:
  void lower_priorities();

  mutable std::mutex mutex_;
  std::condition_variable has_ended_;
  std::list<Request> requests_;
  std::atomic<bool> is_closed_ = false;
  Periodic checker_;
};

}  // namespace sadvise::http
