#pragma once

#include <cstdint>
#include <ctime>

namespace sadvise::preload {

/// By default the helper's steady_clock, without the C++ runtime.
inline std::int64_t now_nanoseconds(clockid_t clock = CLOCK_MONOTONIC) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * std::int64_t{1'000'000'000} + now.tv_nsec;
}

}  // namespace sadvise::preload
