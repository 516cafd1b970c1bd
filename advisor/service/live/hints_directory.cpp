#include "advisor/service/live/hints_directory.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

#include "advisor/system/descriptor.hpp"
#include "advisor/system/digest.hpp"
#include "models/core/error.hpp"

namespace sadvise::service {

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

}  // namespace

HintsDirectory::HintsDirectory(std::filesystem::path path) : path_(std::move(path)) { open_folder(path_); }

std::string HintsDirectory::publish(HintFile kind, const std::string& content) const {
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

}  // namespace sadvise::service
