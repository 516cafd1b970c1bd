#pragma once

#include <cstdint>
#include <ctime>

namespace sadvise::preload {

/// The helper's steady_clock, without the C++ runtime.
inline std::int64_t now_nanoseconds() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * std::int64_t{1'000'000'000} + now.tv_nsec;
}

}  // namespace sadvise::preload
