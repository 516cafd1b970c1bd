#include "advisor/system/daemon_lock.hpp"

#include <fcntl.h>

#include "models/core/error.hpp"

namespace sadvise {
namespace {

/// The lock has a file of its own. Closing any descriptor of the database would release SQLite's POSIX locks
/// on it.
std::string lock_path(const std::filesystem::path& database) { return database.string() + ".lock"; }

}  // namespace

Descriptor lock_for_daemon(const std::filesystem::path& database) {
  const std::string path = lock_path(database);
  Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0644), "open " + path);
  struct flock whole {
    .l_type = F_WRLCK
  };
  if (fcntl(file.get(), F_SETLK, &whole) != 0)
    throw Error("cannot use the database " + database.string() + ": another sadvised has it");
  return file;
}

std::optional<pid_t> daemon_using(const std::filesystem::path& database) {
  const std::string path = lock_path(database);
  if (!std::filesystem::exists(path)) return std::nullopt;
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC), "open " + path);
  struct flock whole {
    .l_type = F_WRLCK
  };
  check_system(fcntl(file.get(), F_GETLK, &whole) == 0, "examine " + path);
  return whole.l_type == F_UNLCK ? std::nullopt : std::optional(whole.l_pid);
}

}  // namespace sadvise
