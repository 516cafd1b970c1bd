#pragma once

#include <filesystem>
#include <string>

#include "advisor/service/context.hpp"

namespace sadvise::service {

/// What a user whom MUNGE vouches for may do. Root and the daemon's own account are always admins.
protocol::Caller identify(std::uint32_t user_id, const std::string& path, const Config& config);

/// Answers one request, by the one table of handlers: in the daemon, or in the command's own process.
std::string dispatch(const std::string& path, const std::string& body, const Context& context);

/// Serves the same table from a database file, with no daemon. The caller counts as an admin, since the
/// file's permissions are what guards it. Only an import creates the file.
protocol::Transport open_in_process(const std::filesystem::path& database, Config config);

}  // namespace sadvise::service
