#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "advisor/formats/rules_name.hpp"

namespace sadvise::service {

/// The shared folder of rules files, and of the preload with its tables. A file is named by its content and
/// never changes, and it is complete on disk before anyone learns its name: a rank that missed it would pick
/// other algorithms than the rest, and hang the job.
class HintsDirectory {
 public:
  /// A folder that others can write to is an Error.
  explicit HintsDirectory(std::filesystem::path path);

  static std::optional<HintsDirectory> open(const std::optional<std::filesystem::path>& path) {
    return path ? std::optional<HintsDirectory>(*path) : std::nullopt;
  }

  const std::filesystem::path& path() const { return path_; }

  /// Returns the content's digest.
  std::string publish(HintFile kind, const std::string& content) const;

 private:
  std::filesystem::path path_;
};

}  // namespace sadvise::service
