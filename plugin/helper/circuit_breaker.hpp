#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>

namespace sadvise::helper {

/// Keeps a daemon that hangs from costing a job the deadline at every one of its steps. After two steps in a
/// row without an answer, the job's further steps from this host do not ask for a while.
class CircuitBreaker {
 public:
  static constexpr std::chrono::seconds cooldown{30};

  explicit CircuitBreaker(std::uint32_t job);
  CircuitBreaker(const CircuitBreaker&) = delete;
  CircuitBreaker& operator=(const CircuitBreaker&) = delete;
  ~CircuitBreaker();

  bool is_open() const;
  void record_timeout();
  void record_answer();

 private:
  /// In a small table in the user's own shared memory.
  struct Entry {
    std::uint32_t job = 0;
    std::uint32_t timeouts = 0;
    std::chrono::steady_clock::time_point last_timeout_at;
  };

  void open_table(int flags);
  off_t offset() const;
  void save(Entry entry);

  int table_ = -1;
  Entry entry_;
};

}  // namespace sadvise::helper
