#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <future>
#include <mutex>
#include <optional>
#include <thread>

namespace sadvise {

/// A thread for work that its caller may stop waiting for. For one caller at a time.
template <class Result>
class TimedWorker {
 public:
  /// Nothing if the deadline comes first, or if earlier work is still running. The work then goes on, so it
  /// must own all that it uses. Its exception is thrown here.
  std::optional<Result> run(std::function<Result()> work, std::chrono::steady_clock::time_point deadline) {
    if (result_.valid() && result_.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
      return std::nullopt;
    std::packaged_task<Result()> task(std::move(work));
    result_ = task.get_future();
    std::unique_lock lock(mutex_);
    next_ = std::move(task);
    lock.unlock();
    has_work_.notify_one();
    if (result_.wait_until(deadline) != std::future_status::ready) return std::nullopt;
    return result_.get();
  }

 private:
  void serve(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (has_work_.wait(lock, stop, [&] { return next_.valid(); })) {
      std::packaged_task<Result()> task = std::move(next_);
      lock.unlock();
      task();
      lock.lock();
    }
  }

  std::future<Result> result_;
  std::mutex mutex_;
  std::condition_variable_any has_work_;
  std::packaged_task<Result()> next_;
  std::jthread thread_{[this](const std::stop_token& stop) { serve(stop); }};
};

}  // namespace sadvise
