#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "advisor/system/descriptor.hpp"

namespace sadvise::jobs {

/// A file whose blocks are allocated in advance, so that it can still be written when the disk is full. It
/// holds the lines that the spool's own file cannot take, and the last number given out, by which a restart
/// counts the lines that did not fit here either. Writing is an attempt, and never an Error.
class SpoolReserve {
 public:
  /// Allocates up to `most_bytes`, and no more than a sixteenth of the free space.
  SpoolReserve(std::filesystem::path path, std::size_t most_bytes);

  struct Content {
    std::uint64_t last_number = 0;
    std::string lines;
  };
  Content read() const;

  /// Adds a line with its end, unless its number has been here since the last `clear`.
  void add(std::uint64_t number, std::string_view line);
  std::uint64_t last_number() const { return last_number_; }

  /// Overwrites the content, and allocates what is still missing.
  void clear();

 private:
  void allocate();
  void write_at(std::size_t offset, std::string_view bytes) const;

  const std::filesystem::path path_;
  const std::size_t most_bytes_;
  std::optional<Descriptor> file_;
  std::size_t capacity_bytes_ = 0;
  std::size_t line_bytes_ = 0;
  std::uint64_t last_number_ = 0;
  bool may_have_content_ = true;
};

}  // namespace sadvise::jobs
