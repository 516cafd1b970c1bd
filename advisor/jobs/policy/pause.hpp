#pragma once

#include <filesystem>
#include <mutex>
#include <optional>

#include "models/core/operations.hpp"

namespace sadvise::jobs {

/// The admin's switch that keeps every job as it is. It has a file of its own, so that it outlives the daemon
/// and works without the database.
class Pause {
 public:
  explicit Pause(std::filesystem::path file);

  std::optional<PauseOrder> order() const;

  /// It is in force even if the file cannot be written, which is an Error.
  void begin(const PauseOrder& order);
  /// Returns whether there was one.
  bool end();

 private:
  const std::filesystem::path file_;
  mutable std::mutex mutex_;
  std::optional<PauseOrder> order_;
};

}  // namespace sadvise::jobs
