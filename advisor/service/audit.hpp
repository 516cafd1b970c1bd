#pragma once

#include <string>

#include "advisor/service/context.hpp"

namespace sadvise::service {

/// The action under which backups are found again.
inline constexpr const char* backup_action = "db backup";
/// The daemon has started without the database that an earlier one had.
inline constexpr const char* database_missing_action = "db missing";

/// Records a change that the caller has made. A database that fails does not undo it: the daemon's log has it
/// too.
void audit(const Context& context, const std::string& action, const std::string& detail);

}  // namespace sadvise::service
