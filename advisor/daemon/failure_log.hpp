#pragma once

#include <spdlog/spdlog.h>

#include <functional>
#include <optional>
#include <string>
#include <utility>

namespace sadvise::daemon {

/// For work that is tried again and again: logs its failure once, however often that repeats.
class FailureLog {
 public:
  /// Returns whether the work succeeded.
  bool attempt(const std::function<void()>& work) {
    try {
      work();
      if (const auto past = std::exchange(last_, std::nullopt)) spdlog::info("that has passed: {}", *past);
    } catch (const std::exception& error) {
      if (std::exchange(last_, error.what()) != error.what()) spdlog::error("{}; trying again", error.what());
    }
    return !last_;
  }

  const std::optional<std::string>& last() const { return last_; }

 private:
  std::optional<std::string> last_;
};

}  // namespace sadvise::daemon
