#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace sadvise {

/// Does some work again and again on a thread of its own, until it is destroyed.
class Periodic {
 public:
  /// Returns how long to wait before the next call. It must not throw.
  using Work = std::function<std::chrono::milliseconds(const std::stop_token&)>;

  explicit Periodic(Work work)
      : thread_([work = std::move(work)](const std::stop_token& stop) {
          std::mutex mutex;
          std::unique_lock lock(mutex);
          std::condition_variable_any never_notified;
          while (!stop.stop_requested())
            never_notified.wait_for(lock, stop, work(stop), [] { return false; });
        }) {}

 private:
  std::jthread thread_;
};

}  // namespace sadvise
