#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "advisor/service/knowledge.hpp"

namespace sadvise::service {

/// Refits the history on a thread of its own, so that neither a request nor the ledger waits for it.
class Learner {
 public:
  /// Begins the first fit at once.
  explicit Learner(Knowledge& knowledge);

  /// Asks for a refit, which follows after a rest in proportion to the time that the last one took.
  void wake();

  /// Returns when the first fit has ended, or the patience.
  void await_first_fit(std::chrono::steady_clock::duration patience);

 private:
  void run(const std::stop_token& stop);

  Knowledge& knowledge_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool wanted_ = true;
  bool has_fitted_ = false;
  std::jthread thread_;
};

}  // namespace sadvise::service
