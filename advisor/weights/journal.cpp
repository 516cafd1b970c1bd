#include "advisor/weights/journal.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "advisor/formats/text/text.hpp"

namespace sadvise {
namespace {

class FileLock {
 public:
  FileLock(const Descriptor& file, const std::string& name) : file_(file.get()) {
    check_system(TEMP_FAILURE_RETRY(flock(file_, LOCK_EX)) == 0, "lock " + name);
  }
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock() { flock(file_, LOCK_UN); }

 private:
  int file_;
};

using NodesByWeight = std::map<std::uint32_t, std::vector<std::string>>;

std::vector<std::string> nodes_in(const std::vector<WeightChange>& changes) {
  std::vector<std::string> nodes(changes.size());
  std::ranges::transform(changes, nodes.begin(), &WeightChange::node);
  return nodes;
}

}  // namespace

WeightJournal::WeightJournal(const std::filesystem::path& path, WeightControl control)
    : name_("the weight journal " + path.string()),
      file_(open(path.c_str(), O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600), "open " + name_),
      control_(std::move(control)) {
  struct stat status {};
  check_system(fstat(file_.get(), &status) == 0, "examine " + name_);
  if (!S_ISREG(status.st_mode) || status.st_uid != geteuid() || status.st_nlink != 1 ||
      (status.st_mode & 0022U) != 0) {
    throw Error(
        fmt::format("cannot trust {}: it must be a plain file that only uid {} can write", name_, geteuid()));
  }
}

void WeightJournal::apply(const std::vector<WeightChange>& changes) {
  const FileLock lock(file_, name_);
  undo_locked();
  if (changes.empty()) return;

  const auto present = control_.load(nodes_in(changes));
  NodesByWeight wanted;
  for (const WeightChange& change : changes) {
    const auto found = present.find(change.node);
    if (found == present.end() || found->second != change.site_weight) {
      throw Error(
          fmt::format("cannot change the weight of {}: it is no longer {}", change.node, change.site_weight));
    }
    wanted[change.weight].push_back(change.node);
  }
  file_.write_all(write_changes(changes) + '\n', "write " + name_);
  check_system(fdatasync(file_.get()) == 0, "write " + name_);
  for (const auto& [weight, nodes] : wanted) control_.set(nodes, weight);
}

std::vector<std::string> WeightJournal::undo() {
  const FileLock lock(file_, name_);
  return undo_locked();
}

std::vector<std::string> WeightJournal::undo_locked() {
  std::string content(lseek(file_.get(), 0, SEEK_END), '\0');
  if (content.empty()) return {};
  check_system(pread(file_.get(), content.data(), content.size(), 0) == std::ssize(content), "read " + name_);

  // A line without its end was cut off by a crash, before any of it was acted on.
  std::vector<std::string> restored;
  if (content.ends_with('\n')) {
    NodesByWeight wanted;
    const std::vector<WeightChange> changes = read_changes(content);
    for (const WeightChange& change : changes_still_in_effect(changes, control_.load(nodes_in(changes)))) {
      wanted[change.site_weight].push_back(change.node);
      restored.push_back(change.node);
    }
    for (const auto& [weight, nodes] : wanted) control_.set(nodes, weight);
  }
  check_system(ftruncate(file_.get(), 0) == 0, "clear " + name_);
  return restored;
}

std::string write_changes(const std::vector<WeightChange>& changes) {
  std::string line;
  for (const WeightChange& change : changes)
    line += fmt::format("{}:{}:{} ", change.node, change.site_weight, change.weight);
  return line;
}

std::vector<WeightChange> read_changes(const std::string& line) {
  // Slurm reserves its two highest numbers.
  constexpr std::uint64_t max_weight = 0xfffffffd;
  std::vector<WeightChange> changes;
  for (const std::string& word : split_list(line, ' ')) {
    std::vector<std::string> parts = split_list(word, ':');
    parts.resize(3);
    const std::uint64_t site = parse_count(parts[1]).value_or(max_weight + 1);
    const std::uint64_t ours = parse_count(parts[2]).value_or(max_weight + 1);
    if (std::max(site, ours) > max_weight || std::max(site, ours) - std::min(site, ours) != 1) {
      throw Error(fmt::format("cannot read the weight change '{:.80}'", word));
    }
    changes.push_back({parts[0], static_cast<std::uint32_t>(site), static_cast<std::uint32_t>(ours)});
  }
  return changes;
}

}  // namespace sadvise
