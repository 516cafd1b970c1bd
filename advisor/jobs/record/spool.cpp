#include "advisor/jobs/record/spool.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "advisor/formats/text/text.hpp"

namespace sadvise::jobs {
namespace {

namespace fs = std::filesystem;

fs::path older(const fs::path& path) { return path.string() + ".old"; }

template <class Entries>
auto first_after(Entries& entries, std::uint64_t number) {
  return std::ranges::upper_bound(entries, number, {}, &Spool::Entry::number);
}

std::string text_of(const Spool::Entry& entry) { return fmt::format("{} {}\n", entry.number, entry.line); }

}  // namespace

Spool::Spool(fs::path path, std::uint64_t stored_through, Limits limits)
    : path_(std::move(path)),
      limits_(limits),
      reserve_(path_.string() + ".reserve", limits.reserve_bytes),
      last_number_(stored_through) {
  if (struct stat status{}; stat(path_.c_str(), &status) == 0) last_touched_at_ = status.st_mtime;
  read_lines(std::ifstream(older(path_)));
  file_bytes_ = read_lines(std::ifstream(path_));
  written_through_ = last_number_;
  // Without its spool, a reserve is left over from a database that was deleted.
  if (last_touched_at_ != 0) read_reserve();
  open_file();
}

std::size_t Spool::read_lines(std::istream&& lines) {
  std::size_t bytes = 0;
  for (std::string text; std::getline(lines, text) && !lines.eof();) {
    bytes += text.size() + 1;
    const std::size_t blank = text.find(' ');
    const auto number = parse_count(std::string_view(text).substr(0, blank));
    if (!number || *number <= last_number_ || blank == std::string::npos) continue;
    missing_at_start_ += *number - last_number_ - 1;
    last_number_ = *number;
    backlog_.push_back({*number, text.substr(blank + 1)});
    backlog_bytes_ += backlog_.back().line.size();
  }
  return bytes;
}

void Spool::read_reserve() {
  const SpoolReserve::Content content = reserve_.read();
  read_lines(std::istringstream(content.lines));
  if (content.last_number <= last_number_) return;
  // The events up to the reserve's last number were lost. The last of them is queued as an empty line: the
  // writer counts that line as damaged, and moves the database's position past all the lost events.
  missing_at_start_ += content.last_number - last_number_ - 1;
  last_number_ = content.last_number;
  backlog_.push_back({last_number_, ""});
}

void Spool::open_file() {
  const std::string action = "open " + path_.string();
  file_ = std::make_shared<Descriptor>(open(path_.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600),
                                       action);
  check_system(ftruncate(file_->get(), static_cast<off_t>(file_bytes_)) == 0, action);
  const Descriptor folder(open(path_.parent_path().c_str(), O_RDONLY | O_CLOEXEC), action);
  check_system(fsync(folder.get()) == 0, action);
}

void Spool::write_backlog() {
  const std::string action = "write " + path_.string();
  if (!file_) open_file();
  for (auto entry = first_after(backlog_, written_through_); entry != backlog_.end(); ++entry) {
    const std::string text = text_of(*entry);
    try {
      file_->write_all(text, action);
    } catch (const Error&) {
      file_.reset();  // opening it again cuts off what was written of this line
      throw;
    }
    file_bytes_ += text.size();
    written_through_ = entry->number;
  }
  reserve_.clear();
}

void Spool::touch() const { utimensat(AT_FDCWD, path_.c_str(), nullptr, 0); }

bool Spool::append(std::string line) {
  const std::scoped_lock lock(mutex_);
  if (backlog_bytes_ + line.size() > limits_.backlog_bytes) return false;
  backlog_bytes_ += line.size();
  backlog_.push_back({++last_number_, std::move(line)});
  try {
    write_backlog();
  } catch (const Error&) {
    // Whoever needs it on the disk calls sync, which tries again and says why it cannot.
    const auto first = first_after(backlog_, std::max(written_through_, reserve_.last_number()));
    for (auto entry = first; entry != backlog_.end(); ++entry) reserve_.add(entry->number, text_of(*entry));
  }
  return true;
}

void Spool::sync() {
  std::shared_ptr<Descriptor> file;
  {
    const std::scoped_lock lock(mutex_);
    write_backlog();
    file = file_;
  }
  check_system(fdatasync(file->get()) == 0, "write " + path_.string());
}

std::vector<Spool::Entry> Spool::after(std::uint64_t number, std::size_t most) const {
  const std::scoped_lock lock(mutex_);
  const auto first = first_after(backlog_, number);
  return {first, first + std::min<std::ptrdiff_t>(backlog_.end() - first, static_cast<std::ptrdiff_t>(most))};
}

std::size_t Spool::backlog() const {
  const std::scoped_lock lock(mutex_);
  return backlog_.size();
}

void Spool::mark_stored(std::uint64_t through) {
  const std::scoped_lock lock(mutex_);
  const auto end = first_after(backlog_, through);
  for (auto entry = backlog_.begin(); entry != end; ++entry) backlog_bytes_ -= entry->line.size();
  backlog_.erase(backlog_.begin(), end);
  if (file_bytes_ >= limits_.file_bytes + backlog_bytes_) start_new_file();
}

/// The backlog is copied into the new file, so that the old one is never the only place of a line that
/// counts.
void Spool::start_new_file() {
  // If the file was deleted under us, there is none to keep.
  if (fs::exists(path_)) fs::rename(path_, older(path_));
  file_.reset();
  file_bytes_ = 0;
  written_through_ = 0;
  write_backlog();
  check_system(fdatasync(file_->get()) == 0, "write " + path_.string());
}

void Spool::erase_stored() {
  const std::scoped_lock lock(mutex_);
  start_new_file();
  fs::remove(older(path_));
}

}  // namespace sadvise::jobs
