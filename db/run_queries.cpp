#include "db/run_queries.hpp"

#include "db/connection.hpp"

namespace sadvise::db {
namespace {

const std::string from_runs =
    "FROM jobs INDEXED BY runs_by_start WHERE elapsed_seconds IS NOT NULL AND name <> 'sadvise-probe'";

/// `beyond` is SQL with the key's start as ?1 and its row as ?2.
std::vector<RunBrief> load_briefs(Database& database, const std::string& cluster, RunKey key,
                                  const std::string& beyond) {
  std::vector<RunBrief> page;
  database.read([&](Connection& connection) {
    Query rows(connection, "SELECT started_at, job, node_count, user, name " + from_runs +
                               " AND (?3 = '' OR cluster = '' OR cluster = ?3) AND " + beyond +
                               " LIMIT 2000");
    rows.with(key.started_at, key.row, cluster);
    for (RunBrief run; rows.next(run.key.started_at, run.key.row, run.node_count, run.user, run.name);)
      page.push_back(run);
  });
  return page;
}

}  // namespace

std::vector<RunBrief> load_runs_before(Database& database, const std::string& cluster, RunKey key) {
  return load_briefs(database, cluster, key,
                     "started_at <= ?1 AND (started_at < ?1 OR job < ?2) ORDER BY started_at DESC, job DESC");
}

std::vector<RunBrief> load_runs_after(Database& database, const std::string& cluster, RunKey key) {
  return load_briefs(database, cluster, key,
                     "started_at >= ?1 AND (started_at > ?1 OR job > ?2) ORDER BY started_at, job");
}

bool has_other_clusters(Database& database, const std::string& cluster) {
  bool found = false;
  database.read([&](Connection& connection) {
    found = Query(connection, "SELECT 1 FROM jobs WHERE cluster <> '' AND cluster <> ?").with(cluster).next();
  });
  return found;
}

std::size_t count_runs(Database& database) {
  std::size_t count = 0;
  database.read([&](Connection& connection) {
    Query(connection, "SELECT count(started_at) " + from_runs).next(count);
  });
  return count;
}

}  // namespace sadvise::db
