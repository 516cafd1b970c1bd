#pragma once

#include <string>
#include <vector>

#include "db/database.hpp"

namespace sadvise::db {

/// The different hostlists of the last few thousand jobs. They show what Slurm calls its nodes.
std::vector<std::string> load_recent_hostlists(Database& database);

}  // namespace sadvise::db
