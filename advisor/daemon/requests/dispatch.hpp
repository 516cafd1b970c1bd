#pragma once

#include "advisor/daemon/requests/context.hpp"

namespace sadvise::daemon {

/// Nothing for a path that does not exist.
std::optional<Access> access_to(const std::string& path);

/// What a user whom MUNGE vouches for may do. Root and the daemon's own account are always admins.
protocol::Caller identify(std::uint32_t user_id, const std::string& path, const Config& config);

/// Answers a job's request, one of the daemon's own, or a query, if the caller may send it.
std::string dispatch(const std::string& path, const std::string& body, const Context& context);

}  // namespace sadvise::daemon
