#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "advisor/learn/model_store.hpp"
#include "advisor/system/periodic.hpp"

namespace sadvise {

/// Keeps the history up to date on threads of its own, so that neither a request nor the storing of jobs
/// waits for it.
class HistoryRefitter {
 public:
  /// Begins the first fit at once.
  explicit HistoryRefitter(ModelStore& models);

  /// Asks for a refit, which follows at once unless the last ones have taken too much time.
  void wake();

  /// Has a coming refit take in new timings of collectives too. That fits the network, so it is done seldom.
  void note_new_timings();

  /// Returns when the first fit has ended, or the patience.
  void await_first_fit(std::chrono::steady_clock::duration patience);

 private:
  void run(const std::stop_token& stop);
  void review(const std::stop_token& stop);

  ModelStore& models_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool wanted_ = true;
  bool has_fitted_ = false;
  bool has_new_timings_ = false;
  std::jthread thread_;
  /// For the whole fits of a long history, which take seconds. New jobs do not wait for them.
  Periodic reviewer_;
};

}  // namespace sadvise
