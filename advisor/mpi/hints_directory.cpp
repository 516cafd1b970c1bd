#include "advisor/mpi/hints_directory.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <fstream>
#include <mutex>
#include <sstream>

#include "advisor/system/descriptor.hpp"
#include "advisor/system/digest.hpp"
#include "advisor/system/files.hpp"
#include "models/core/error.hpp"

namespace sadvise {

namespace {

Descriptor open_folder(const std::filesystem::path& path) {
  Descriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC),
                    "open the hints directory " + path.string());
  struct stat status {};
  check_system(fstat(folder.get(), &status) == 0, "examine " + path.string());
  // In a sticky folder others can add files but not replace ours, and publish trusts only its own.
  if ((status.st_mode & S_IWOTH) != 0 && (status.st_mode & S_ISVTX) == 0) {
    throw Error(fmt::format("cannot use the hints directory {}: everyone can write to it", path.string()));
  }
  return folder;
}

void renew_file(const std::filesystem::path& folder, const std::string& name, const std::string& content) {
  // Not its parents, which may be a file system that is not mounted.
  if (access(folder.c_str(), F_OK) != 0 && errno == ENOENT) {
    check_system(mkdir(folder.c_str(), 0755) == 0 && chmod(folder.c_str(), 0755) == 0,
                 "make the missing hints directory " + folder.string());
  }
  open_folder(folder);
  check_system(access(folder.c_str(), W_OK) == 0, "write to the hints directory " + folder.string());
  std::ostringstream present;
  std::error_code unreadable;
  if (std::filesystem::is_regular_file(folder / name, unreadable))
    present << std::ifstream(folder / name).rdbuf();
  if (present.str() != content) replace_file(folder / name, content, 0644);
}

}  // namespace

struct HintsDirectory::Health {
  std::mutex mutex;
  std::optional<std::string> failure;
  std::optional<std::chrono::steady_clock::time_point> busy_since;
};

HintsDirectory::HintsDirectory(std::filesystem::path path)
    : path_(std::move(path)), health_(std::make_shared<Health>()) {}

void HintsDirectory::keep_file(const std::string& name, const std::string& content) const {
  std::unique_lock lock(health_->mutex);
  health_->busy_since = std::chrono::steady_clock::now();
  lock.unlock();
  std::optional<std::string> failure;
  try {
    renew_file(path_, name, content);
  } catch (const Error& error) {
    failure = error.what();
  }
  lock.lock();
  health_->busy_since.reset();
  health_->failure = failure;
  if (failure) throw Error(*failure, Fault::unavailable);
}

std::optional<std::string> HintsDirectory::hang() const {
  constexpr std::chrono::seconds patience{10};
  const std::scoped_lock lock(health_->mutex);
  if (!health_->busy_since || std::chrono::steady_clock::now() - *health_->busy_since < patience)
    return std::nullopt;
  return fmt::format("cannot use the hints directory {}: its disk does not answer", path_.string());
}

std::optional<std::string> HintsDirectory::problem() const {
  if (auto silence = hang()) return silence;
  const std::scoped_lock lock(health_->mutex);
  return health_->failure;
}

std::string HintsDirectory::publish(HintFile kind, const std::string& content) const {
  // Or each step would leave a thread and a connection waiting, until none is left.
  if (const auto silence = hang()) throw Error(*silence, Fault::unavailable);
  const Descriptor folder =
      open_folder(path_);  // each time, since it may have been made anew or mounted again
  std::string digest = sha256(content);
  const std::string name = hint_file_name(kind, digest);
  struct stat status {};
  if (fstatat(folder.get(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0 && status.st_uid == geteuid())
    return digest;

  const std::string action = "write " + (path_ / name).string();
  const std::string draft = "." + random_token();
  const Descriptor file(
      openat(folder.get(), draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_NOFOLLOW | O_CLOEXEC, 0400),
      action);
  try {
    file.write_all(content, action);
    check_system(fchmod(file.get(), 0444) == 0 && fsync(file.get()) == 0, action);
    check_system(renameat(folder.get(), draft.c_str(), folder.get(), name.c_str()) == 0, action);
  } catch (const Error&) {
    unlinkat(folder.get(), draft.c_str(), 0);
    throw;
  }
  return digest;
}

}  // namespace sadvise
