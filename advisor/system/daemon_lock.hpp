#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>

#include "advisor/system/descriptor.hpp"

namespace sadvise {

/// Marks a database as in use by this process, for as long as the descriptor is open. It is an Error if
/// another daemon has it.
Descriptor lock_for_daemon(const std::filesystem::path& database);

/// The other process that holds that lock, if any.
std::optional<pid_t> daemon_using(const std::filesystem::path& database);

}  // namespace sadvise
