#include "advisor/learn/history_refitter.hpp"

#include <spdlog/spdlog.h>

#include "advisor/system/rate_limiter.hpp"
#include "models/core/progress.hpp"

namespace sadvise {
namespace {

/// Each thread takes at most a tenth of one processor.
constexpr int rest_per_fit_time = 9;
/// So much rest may be owed, so that the last jobs of a burst do not wait for the rest after the first.
constexpr std::chrono::seconds max_owed_rest{20};
constexpr std::chrono::seconds rest_after_failure{30};
constexpr std::chrono::minutes min_time_between_calibrations{2};
constexpr std::chrono::seconds min_time_between_reviews{5};

}  // namespace

HistoryRefitter::HistoryRefitter(ModelStore& models)
    : models_(models),
      thread_([this](const std::stop_token& stop) { run(stop); }),
      reviewer_([this](const std::stop_token& stop) {
        const Clock::time_point begun_at = Clock::now();
        review(stop);
        return min_time_between_reviews +
               std::chrono::ceil<std::chrono::milliseconds>(rest_per_fit_time * (Clock::now() - begun_at));
      }) {}

void HistoryRefitter::wake() {
  const std::scoped_lock lock(mutex_);
  wanted_ = true;
  changed_.notify_all();
}

void HistoryRefitter::note_new_timings() {
  const std::scoped_lock lock(mutex_);
  has_new_timings_ = wanted_ = true;
  changed_.notify_all();
}

void HistoryRefitter::await_first_fit(std::chrono::steady_clock::duration patience) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, patience, [&] { return has_fitted_; });
}

void HistoryRefitter::run(const std::stop_token& stop) {
  RateLimiter calibrations(1, min_time_between_calibrations);
  Clock::time_point rested_at;
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return wanted_; }) && !stop.stop_requested()) {
    wanted_ = false;
    const bool calibrates = has_new_timings_ && calibrations.take(Clock::now());
    if (calibrates) has_new_timings_ = false;
    lock.unlock();
    const Clock::time_point begun_at = Clock::now();
    bool failed = false;
    try {
      if (calibrates) models_.refit();
      models_.relearn();
    } catch (const std::exception& error) {
      spdlog::error("cannot learn from past jobs: {}; trying again", error.what());
      failed = true;
    }
    rested_at = std::max(rested_at, begun_at) + (1 + rest_per_fit_time) * (Clock::now() - begun_at);
    const Clock::duration rest = failed ? rest_after_failure : rested_at - max_owed_rest - Clock::now();

    lock.lock();
    wanted_ = wanted_ || failed;
    has_fitted_ = true;
    changed_.notify_all();
    changed_.wait_for(lock, stop, rest, [] { return false; });
  }
}

void HistoryRefitter::review(const std::stop_token& stop) {
  const ProgressObserver until_stop([&](double) {
    if (stop.stop_requested()) throw Error("the daemon is stopping");
  });
  try {
    models_.review_history();
  } catch (const std::exception& error) {
    if (!stop.stop_requested()) spdlog::error("cannot fit the whole history: {}; trying again", error.what());
  }
}

}  // namespace sadvise
