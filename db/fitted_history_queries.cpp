#include "db/fitted_history_queries.hpp"

#include <set>

#include "db/connection.hpp"

namespace sadvise::db {
namespace {

/// The bytes of the fit. A statement would copy them several times over.
class FitBytes {
 public:
  FitBytes(Connection& connection, std::int64_t row, bool is_written) : connection_(connection) {
    sqlite3_blob* opened = nullptr;
    check(sqlite3_blob_open(connection.handle(), "main", "fitted_history", "bytes", row, is_written ? 1 : 0,
                            &opened));
    blob_.reset(opened);
  }

  std::string read() const {
    std::string bytes(sqlite3_blob_bytes(blob_.get()), '\0');
    check(sqlite3_blob_read(blob_.get(), bytes.data(), static_cast<int>(bytes.size()), 0));
    return bytes;
  }

  void write(const std::string& bytes) {
    check(sqlite3_blob_write(blob_.get(), bytes.data(), static_cast<int>(bytes.size()), 0));
  }

 private:
  void check(int status) const {
    if (status != SQLITE_OK) throw SqliteError(connection_.handle());
  }

  Connection& connection_;
  std::unique_ptr<sqlite3_blob, int (*)(sqlite3_blob*)> blob_{nullptr, sqlite3_blob_close};
};

/// A fit names users and their jobs, so none may linger in the file's free pages.
void erase_fit(Connection& connection) {
  connection.exec("PRAGMA secure_delete = ON; DELETE FROM fitted_history");
}

}  // namespace

JobsPosition jobs_position(Database& database) {
  JobsPosition position;
  database.read([&](Connection& connection) {
    Query(connection, "SELECT (SELECT max(job) FROM jobs), (SELECT max(change) FROM job_changes)")
        .next(position.last_job, position.last_change);
  });
  return position;
}

bool were_jobs_deleted(Database& database, JobsPosition since) {
  bool were_deleted = false;
  database.read([&](Connection& connection) {
    Query(connection, "SELECT job IS NULL AND change > ? FROM job_changes ORDER BY change LIMIT 1")
        .with(since.last_change)
        .next(were_deleted);
  });
  return were_deleted;
}

std::optional<std::vector<JobRow>> load_changed_jobs(Database& database, JobsPosition since,
                                                     std::size_t max_jobs) {
  std::set<JobRow> jobs;
  database.read([&](Connection& connection) {
    Query rows(connection, R"sql(
      SELECT job FROM jobs WHERE job > ? AND elapsed_seconds IS NOT NULL
      UNION ALL SELECT job FROM job_changes WHERE change > ?)sql");
    rows.with(since.last_job, since.last_change);
    for (JobRow job = 0; jobs.size() <= max_jobs && rows.next(job);) jobs.insert(job);
  });
  if (jobs.size() > max_jobs || were_jobs_deleted(database, since)) return std::nullopt;
  return std::vector(jobs.begin(), jobs.end());
}

std::optional<UnixTime> first_start_imported_since_fit(Database& database) {
  std::optional<UnixTime> start;
  database.read([&](Connection& connection) {
    Query(connection,
          "SELECT min(started_at) FROM jobs NOT INDEXED WHERE imported AND job > (SELECT last_job FROM "
          "fitted_history)")
        .next(start);
  });
  return start;
}

std::optional<FittedHistory> load_fitted_history(Database& database) {
  std::optional<FittedHistory> found;
  database.read([&](Connection& connection) {
    // While this statement is open, no other program can replace the row.
    Query head(connection,
               "SELECT rowid, inputs_digest, last_job, last_change, checksum FROM fitted_history");
    std::int64_t row = 0;
    if (!head.next(row)) return;
    FittedHistory& fitted = found.emplace();
    head.read(fitted.inputs_digest, fitted.position.last_job, fitted.position.last_change, fitted.checksum);
    fitted.bytes = FitBytes(connection, row, /*is_written=*/false).read();
  });
  return found;
}

void save_fitted_history(Database& database, const FittedHistory& fitted) {
  database.write_without_waiting([&](Connection& connection) {
    if (were_jobs_deleted(database, fitted.position)) return;
    erase_fit(connection);
    Query(connection, "INSERT INTO fitted_history VALUES (?, ?, ?, ?, zeroblob(?))")
        .with(fitted.inputs_digest, fitted.position.last_job, fitted.position.last_change, fitted.checksum,
              fitted.bytes.size())
        .run();
    FitBytes(connection, connection.last_inserted_row(), /*is_written=*/true).write(fitted.bytes);
  });
}

void delete_fitted_history(Database& database) {
  bool exists = false;
  database.read(
      [&](Connection& connection) { exists = Query(connection, "SELECT 1 FROM fitted_history").next(); });
  if (exists) database.write(erase_fit);
}

}  // namespace sadvise::db
