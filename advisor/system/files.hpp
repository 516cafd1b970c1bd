#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace sadvise {

/// Replaces the file atomically: readers see the whole old content or the whole new one, even after a crash.
void replace_file(const std::filesystem::path& path, std::string_view content, mode_t mode);

/// The name of the network file system that a path lies on, such as "NFS". Nothing for a local one.
std::optional<std::string> network_file_system(const std::filesystem::path& path);

}  // namespace sadvise
