#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "advisor/mpi/hint_files.hpp"

namespace sadvise {

/// The shared folder of rules files, and of the preload with its tables. A file is named by its content and
/// never changes, and it is complete on disk before anyone learns its name: a rank that missed it would pick
/// other algorithms than the rest, and hang the job.
class HintsDirectory {
 public:
  /// It does not touch the disk, so the folder may be missing or hung.
  explicit HintsDirectory(std::filesystem::path path);

  static std::optional<HintsDirectory> open(const std::optional<std::filesystem::path>& path) {
    return path ? std::optional<HintsDirectory>(*path) : std::nullopt;
  }

  const std::filesystem::path& path() const { return path_; }

  /// Returns the content's digest. A folder that everyone can write to is an Error.
  std::string publish(HintFile kind, const std::string& content) const;

  /// Sees to it that the folder exists and can be written, and that this file in it has this content. A
  /// failure is an Error. For one thread, again and again.
  void keep_file(const std::string& name, const std::string& content) const;

  /// Why the last keep_file failed, or that the present one hangs. It does not touch the disk.
  std::optional<std::string> problem() const;

 private:
  struct Health;
  std::optional<std::string> hang() const;

  std::filesystem::path path_;
  std::shared_ptr<Health> health_;
};

}  // namespace sadvise
