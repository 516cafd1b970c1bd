#include "db/node_name_queries.hpp"

#include "db/connection.hpp"

namespace sadvise::db {

std::vector<std::string> load_recent_hostlists(Database& database) {
  std::vector<std::string> hostlists;
  database.read([&](Connection& connection) {
    Query rows(connection, R"sql(
      SELECT DISTINCT nodes FROM (SELECT nodes, node_count FROM jobs ORDER BY job DESC LIMIT 2000)
      WHERE node_count BETWEEN 1 AND 1024)sql");
    for (std::string hostlist; rows.next(hostlist);) hostlists.push_back(hostlist);
  });
  return hostlists;
}

}  // namespace sadvise::db
