#include "db/maintenance_queries.hpp"

#include "db/connection.hpp"
#include "db/fitted_history_queries.hpp"
#include "models/core/progress.hpp"

namespace sadvise::db {
namespace {

constexpr int batch_rows = 5000;

/// `condition` is SQL on the table of jobs, with the values from ?3 on.
template <class... Values>
std::size_t delete_jobs(Database& database, const std::string& condition, const Values&... values) {
  std::size_t deleted = 0;
  std::int64_t last_row = 0;
  database.read(
      [&](Connection& connection) { Query(connection, "SELECT max(job) FROM jobs").next(last_row); });
  for (std::int64_t row = 0; row <= last_row; row += batch_rows) {
    ProgressObserver::report(row, last_row);
    database.write([&](Connection& connection) {
      deleted += Query(connection, "DELETE FROM jobs WHERE job >= ?1 AND job < ?2 AND " + condition)
                     .with(row, row + batch_rows, values...)
                     .run();
    });
  }
  return deleted;
}

}  // namespace

void add_audit_entry(Database& database, const AuditEntry& entry) {
  database.write([&](Connection& connection) {
    Query(connection, "INSERT INTO audit (made_at, user, action, detail) VALUES (?, ?, ?, ?)")
        .with(entry.made_at, entry.user, entry.action, entry.detail)
        .run();
  });
}

std::vector<AuditEntry> load_audit(Database& database, UnixTime since) {
  std::vector<AuditEntry> entries;
  database.read([&](Connection& connection) {
    Query rows(connection,
               "SELECT made_at, user, action, detail FROM audit WHERE made_at >= ? ORDER BY entry");
    rows.with(since);
    for (AuditEntry entry; rows.next(entry.made_at, entry.user, entry.action, entry.detail);)
      entries.push_back(entry);
  });
  return entries;
}

std::optional<UnixTime> last_time_of(Database& database, const std::string& action) {
  std::optional<UnixTime> time;
  database.read([&](Connection& connection) {
    Query(connection, "SELECT made_at FROM audit WHERE action = ? ORDER BY entry DESC LIMIT 1")
        .with(action)
        .next(time);
  });
  return time;
}

void add_losses(Database& database, const Losses& losses) {
  database.write([&](Connection& connection) {
    Query add(connection,
              "INSERT INTO losses VALUES (?1, ?2, strftime('%s')) "
              "ON CONFLICT (kind) DO UPDATE SET count = count + ?2, last_counted_at = strftime('%s')");
    for (const auto& [kind, count] : losses) add.with(kind, count).run();
  });
}

Losses load_losses(Database& database) {
  Losses losses;
  for (std::size_t kind = 0; kind < names_of(Loss{}).size(); ++kind) losses[static_cast<Loss>(kind)] = 0;
  database.read([&](Connection& connection) {
    Query rows(connection, "SELECT kind, count FROM losses");
    for (Loss kind{}; rows.next(kind);) rows.read(losses[kind]);
    // Jobs with an unknown end are counted in the table of jobs, since a later import may still complete
    // them.
    Query(connection,
          "SELECT count(*) FROM jobs WHERE elapsed_seconds IS NULL AND NOT imported AND state = 'UNKNOWN'")
        .next(losses[Loss::job_end]);
  });
  return losses;
}

UnixTime last_loss_at(Database& database) {
  UnixTime time = 0;
  database.read([&](Connection& connection) {
    Query(connection, "SELECT max(last_counted_at) FROM losses").next(time);
  });
  return time;
}

std::uint64_t load_spool_position(Database& database) {
  std::uint64_t position = 0;
  database.read([&](Connection& connection) {
    Query(connection, "SELECT stored_through FROM spool_position").next(position);
  });
  return position;
}

void save_spool_position(Database& database, std::uint64_t stored_through) {
  database.write([&](Connection& connection) {
    Query(connection, "UPDATE spool_position SET stored_through = ?").with(stored_through).run();
  });
}

std::size_t prune_jobs(Database& database, UnixTime before) {
  const std::size_t deleted =
      delete_jobs(database,
                  "state NOT IN ('PENDING', 'RUNNING', 'SUSPENDED') AND "
                  "coalesce(started_at, submitted_at) + coalesce(elapsed_seconds, 0) < ?3",
                  before);
  database.write([&](Connection& connection) {
    Query(connection, R"sql(
      DELETE FROM decisions
      WHERE decided_at < ? AND NOT EXISTS (SELECT 1 FROM jobs WHERE jobs.decision = decisions.decision))sql")
        .with(before)
        .run();
  });
  return deleted;
}

std::size_t forget_user(Database& database, const std::string& name, std::optional<std::uint32_t> user_id) {
  database.write([&](Connection& connection) {
    connection.exec("PRAGMA secure_delete = ON");
    Query(connection,
          "DELETE FROM decisions WHERE user_id = ? OR decision IN (SELECT decision FROM jobs WHERE user = ?)")
        .with(user_id, name)
        .run();
    Query(connection, "DELETE FROM sensitivities WHERE user IN (?, CAST(? AS TEXT))")
        .with(name, user_id)
        .run();
  });
  const std::size_t deleted = delete_jobs(database, "(user = ?3 OR user_id = ?4)", name, user_id);
  delete_fitted_history(database);
  return deleted;
}

double probe_node_seconds(Database& database, const std::string& user, UnixTime since) {
  double seconds = 0;
  database.read([&](Connection& connection) {
    // Slurm's times are whole seconds, and a job whose end is not known may have used all of its limit.
    Query(connection, R"sql(
      SELECT total(node_count * coalesce(elapsed_seconds + 1, time_limit_seconds)) FROM jobs
      WHERE name = 'sadvise-probe' AND started_at >= ? AND user = ?)sql")
        .with(since, user)
        .next(seconds);
  });
  return seconds;
}

std::optional<std::string> find_damage(Database& database) {
  std::string verdict;
  database.read([&](Connection& connection) {
    try {
      Query(connection, "PRAGMA quick_check(1)").next(verdict);
    } catch (const SqliteError& error) {
      verdict = error.what();
    }
  });
  return verdict == "ok" ? std::nullopt : std::optional(verdict);
}

}  // namespace sadvise::db
