#include "advisor/system/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>

#include "advisor/system/descriptor.hpp"
#include "models/core/error.hpp"

namespace sadvise {

void replace_file(const std::filesystem::path& path, std::string_view content, mode_t mode) {
  const std::string action = "write " + path.string();
  std::string temporary = path.parent_path() / ".XXXXXX";
  const Descriptor file(mkostemp(temporary.data(), O_CLOEXEC), action);
  try {
    file.write_all(content, action);
    check_system(fchmod(file.get(), mode) == 0 && fsync(file.get()) == 0 &&
                     rename(temporary.c_str(), path.c_str()) == 0,
                 action);
  } catch (const Error&) {
    unlink(temporary.c_str());
    throw;
  }
}

std::optional<std::string> network_file_system(const std::filesystem::path& path) {
  // The numbers of statfs(2). FUSE does not tell what is behind it, which on a cluster is seldom a local
  // disk.
  static const std::map<std::uint32_t, std::string> names{
      {0x6969, "NFS"},        {0x0BD00BD0, "Lustre"}, {0x47504653, "GPFS"},   {0x19830326, "BeeGFS"},
      {0x00C36400, "CephFS"}, {0xAAD7AAEA, "PanFS"},  {0x18031977, "WekaFS"}, {0xFF534D42, "CIFS"},
      {0xFE534D42, "SMB"},    {0x5346414F, "AFS"},    {0x01021997, "9P"},     {0x65735546, "FUSE"}};
  struct statfs status {};
  check_system(statfs(path.c_str(), &status) == 0, "examine " + path.string());
  const auto found = names.find(static_cast<std::uint32_t>(status.f_type));
  return found == names.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace sadvise
