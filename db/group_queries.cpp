#include "db/group_queries.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "db/connection.hpp"
#include "db/network_queries.hpp"

namespace sadvise::db {

void add_group_runs(Database& database, const std::vector<GroupRun>& runs) {
  database.write([&](Connection& connection) {
    Query add(connection, "REPLACE INTO group_runs VALUES (?, ?, ?, ?)");
    for (const auto& [test, nodes, mb_s, taken_at] : runs)
      add.with(test, fmt::format("{}", fmt::join(nodes, ",")), mb_s, taken_at).run();
  });
}

std::vector<GroupRun> load_group_runs(Database& database) {
  std::vector<GroupRun> runs;
  database.read([&](Connection& connection) {
    const std::map<std::string, UnixTime> resets = load_resets(database);
    Query rows(connection, "SELECT test, nodes, mb_s, taken_at FROM group_runs");
    std::string names;
    for (GroupRun run; rows.next(run.test, names, run.mb_s, run.taken_at); run = {}) {
      std::istringstream stream(names);
      for (std::string name; std::getline(stream, name, ',');) run.nodes.push_back(name);
      const auto is_reset = [&](const std::string& node) {
        return resets.contains(node) && run.taken_at <= resets.at(node);
      };
      if (std::ranges::none_of(run.nodes, is_reset)) runs.push_back(run);
    }
  });
  return runs;
}

}  // namespace sadvise::db
