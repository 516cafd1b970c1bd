#pragma once

#include <string>

#include "advisor/queries/context.hpp"

namespace sadvise::queries {

inline constexpr UnixTime day_seconds = 86400;

/// The action under which backups are found again.
inline constexpr const char* backup_action = "db backup";
/// The daemon has started without the database that an earlier one had.
inline constexpr const char* database_missing_action = "db missing";

/// Records a change that the caller has made. A failure is an Error, and does not undo the change.
void audit(const Context& context, const std::string& action, const std::string& detail);

}  // namespace sadvise::queries
