#pragma once

#include <filesystem>

#include "advisor/queries/context.hpp"

namespace sadvise::queries {

/// Every query.
const Routes& routes();

/// An unknown path is an Error.
const Route& route_to(const std::string& path);

/// Answers the queries from a database file, with no daemon. The caller counts as an admin, since the file's
/// permissions are what guards it. Only an import creates the file. `notify` is told of its upgrade.
protocol::Transport open_in_process(const std::filesystem::path& database, Config config,
                                    db::Database::Notify notify = {});

}  // namespace sadvise::queries
