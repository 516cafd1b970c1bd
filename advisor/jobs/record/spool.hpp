#pragma once

#include <cstdint>
#include <filesystem>
#include <istream>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "advisor/jobs/record/spool_reserve.hpp"
#include "advisor/system/descriptor.hpp"
#include "models/core/estimate.hpp"

namespace sadvise::jobs {

/// Numbered lines on their way to the database, which knows up to which number it has them. They are appended
/// to a file first, so that they outlive the daemon, and stay there afterwards, so that they also outlive a
/// database that is replaced by its backup. Any thread may use it.
class Spool {
 public:
  struct Entry {
    std::uint64_t number = 0;
    std::string line;
  };

  struct Limits {
    /// For the lines that the database does not have yet.
    std::size_t backlog_bytes = std::size_t{64} << 20U;
    /// At this size the file becomes PATH.old, in place of the one before.
    std::size_t file_bytes = std::size_t{128} << 20U;
    /// Of PATH.reserve, for the lines that come while the disk is full.
    std::size_t reserve_bytes = std::size_t{16} << 20U;
  };

  /// The file's lines after `stored_through` become the backlog.
  Spool(std::filesystem::path path, std::uint64_t stored_through, Limits limits);

  /// How many of the lines after `stored_through` the files did not have.
  std::uint64_t missing_at_start() const { return missing_at_start_; }

  /// The file's time tells when the last daemon still ran: `touch` sets it, and the next one finds it here. 0
  /// for a new file.
  UnixTime last_touched_at() const { return last_touched_at_; }
  void touch() const;

  /// Returns false if the backlog is full. On a full disk the line is kept in memory and in the reserve, and
  /// written later.
  bool append(std::string line);

  /// Returns once all that was appended is on the disk. Otherwise it is an Error.
  void sync();

  /// The first lines of the backlog that come after `number`.
  std::vector<Entry> after(std::uint64_t number, std::size_t most) const;
  std::size_t backlog() const;

  /// Takes the lines up to there out of the backlog.
  void mark_stored(std::uint64_t through);

  /// Removes from the files all but the backlog.
  void erase_stored();

 private:
  /// Returns the length of the whole lines; a crash may have cut the last one short.
  std::size_t read_lines(std::istream&& lines);
  void read_reserve();
  void open_file();
  void write_backlog();
  void start_new_file();

  const std::filesystem::path path_;
  const Limits limits_;
  std::uint64_t missing_at_start_ = 0;
  UnixTime last_touched_at_ = 0;

  mutable std::mutex mutex_;
  /// Shared, so that waiting for the disk needs no lock.
  std::shared_ptr<Descriptor> file_;
  std::size_t file_bytes_ = 0;
  SpoolReserve reserve_;
  /// By rising number.
  std::vector<Entry> backlog_;
  std::size_t backlog_bytes_ = 0;
  std::uint64_t last_number_ = 0;
  std::uint64_t written_through_ = 0;
};

}  // namespace sadvise::jobs
