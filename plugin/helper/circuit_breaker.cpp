#include "plugin/helper/circuit_breaker.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <string>
#include <tuple>
#include <utility>

namespace sadvise::helper {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::uint32_t timeouts_to_open = 2;
constexpr std::uint32_t table_entries = 256;

}  // namespace

CircuitBreaker::CircuitBreaker(std::uint32_t job) : entry_{job} {
  open_table(0);
  Entry stored;
  const bool is_read = pread(table_, &stored, sizeof stored, offset()) == sizeof stored;
  if (is_read && stored.job == job && Clock::now() - stored.last_timeout_at < 2 * cooldown) entry_ = stored;
}

CircuitBreaker::~CircuitBreaker() {
  if (table_ >= 0) close(table_);
}

/// A table that belongs to another user is not trusted. The breaker then never opens, and each step waits up
/// to its deadline.
void CircuitBreaker::open_table(int flags) {
  table_ = shm_open(("/sadvise-" + std::to_string(getuid())).c_str(), O_RDWR | O_NONBLOCK | flags, 0600);
  struct stat status {};
  if (fstat(table_, &status) == 0 && status.st_uid != getuid()) close(std::exchange(table_, -1));
}

off_t CircuitBreaker::offset() const {
  return static_cast<off_t>(entry_.job % table_entries * sizeof entry_);
}

void CircuitBreaker::save(Entry entry) {
  entry_ = entry;
  std::ignore = pwrite(table_, &entry, sizeof entry, offset());
}

bool CircuitBreaker::is_open() const {
  return entry_.timeouts >= timeouts_to_open && Clock::now() - entry_.last_timeout_at < cooldown;
}

void CircuitBreaker::record_timeout() {
  if (table_ < 0) open_table(O_CREAT);
  save({entry_.job, entry_.timeouts + 1, Clock::now()});
}

void CircuitBreaker::record_answer() {
  if (entry_.timeouts > 0) save({entry_.job});
}

}  // namespace sadvise::helper
