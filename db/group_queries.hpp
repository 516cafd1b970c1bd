#pragma once

#include <vector>

#include "db/database.hpp"
#include "models/network/groups/group_runs.hpp"

namespace sadvise::db {

/// A run replaces an earlier one of the same test on the same nodes.
void add_group_runs(Database& database, const std::vector<GroupRun>& runs);

/// Without those on a node that has been reset since.
std::vector<GroupRun> load_group_runs(Database& database);

}  // namespace sadvise::db
