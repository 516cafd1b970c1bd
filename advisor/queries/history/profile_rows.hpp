#pragma once

#include <map>
#include <string>

#include "advisor/protocol/jobs.hpp"
#include "db/profile_queries.hpp"

namespace sadvise::queries {

/// For `job ID`, by step.
std::map<std::string, protocol::ProfileRow> profile_rows(db::Database& database, db::JobRow job);

}  // namespace sadvise::queries
