#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

// Slurm's own file, for programs that must not load libslurm, which ends a process that has no configuration.

namespace sadvise {

/// $SLURM_CONF, else the usual file, else the copy that slurmd or sackd keeps on a configless host.
std::filesystem::path slurm_conf_path();

/// The last value of a key such as "AuthInfo", in that file or one that it includes. Nothing if there is none
/// that can be read.
std::optional<std::string> slurm_setting(const std::filesystem::path& slurm_conf, std::string_view key);

/// The socket that a value of AuthInfo names.
std::optional<std::string> munge_socket_in(std::string_view auth_info);

}  // namespace sadvise
