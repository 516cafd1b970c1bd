#include <cstdlib>
#include <ctime>

#include "db/connection.hpp"
#include "db/job_columns.hpp"
#include "db/job_queries.hpp"

// Jobs are saved by the daemon or imported from sacct. Both must agree on when two records are the same run.

namespace sadvise::db {
namespace {

const std::string insert_job =
    "INSERT INTO jobs (" + job_columns + ") VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";

Query& with_job(Query& insert, const JobRecord& job, std::uint32_t restarts) {
  return insert.with(job.cluster, job.id, job.submitted_at, restarts, job.name, job.user, job.account,
                     job.partition, job.state, job.started_at, job.elapsed_seconds, job.time_limit_seconds,
                     job.nodes, job.node_count, job.tasks, job.imported, job.raw_id, job.cpus);
}

/// Also true for the two moments that have one local time when clocks go back, since a dump without time
/// zones cannot always tell them apart.
bool is_same_start(std::optional<UnixTime> one, std::optional<UnixTime> other) {
  constexpr UnixTime max_shift_seconds = 7200;
  if (one == other) return true;
  if (!one || !other || std::abs(*one - *other) > max_shift_seconds) return false;
  const auto on_the_clock = [](UnixTime moment) {
    std::tm parts{};
    localtime_r(&moment, &parts);
    return moment + parts.tm_gmtoff;
  };
  return on_the_clock(*one) == on_the_clock(*other);
}

class Importer {
 public:
  explicit Importer(Connection& connection)
      : insert_(connection, insert_job),
        find_(connection, find_runs + "id = ?1 UNION ALL " + find_runs + "id = ?2 UNION ALL " + find_runs +
                              "raw_id = ?1"),
        complete_(
            connection,
            "UPDATE jobs SET state = ?, started_at = ?, elapsed_seconds = ?, nodes = ?, node_count = ?, "
            "partition = coalesce(nullif(?, ''), partition), cpus = ? WHERE job = ?"),
        fill_in_(connection, R"sql(
          UPDATE jobs SET user = iif(user = '', ?2, user), account = iif(account = '', ?3, account),
            partition = iif(partition = '', ?4, partition), time_limit_seconds = coalesce(time_limit_seconds, ?5),
            cpus = coalesce(cpus, ?6)
          WHERE job = ?1 AND imported)sql") {}

  void take(const JobRecord& job, ImportCounts& counts) {
    std::uint32_t restarts = job.restarts;
    std::optional<Stored> same;
    find_.with(job.id, job.raw_id, job.cluster);
    for (Stored run; find_.next(run.row, run.submitted_at, run.restarts, run.started_at, run.has_ended);) {
      const bool same_submission = run.submitted_at == job.submitted_at;
      if (is_same_start(run.started_at, job.started_at) || (!same && same_submission && !run.started_at))
        same = run;
      if (same_submission) restarts = std::max(restarts, run.restarts + 1);
    }
    if (!same) {
      counts.added += with_job(insert_, job, restarts).run();
    } else if (same->has_ended) {
      ++counts.known;
      fill_in_.with(same->row, job.user, job.account, job.partition, job.time_limit_seconds, job.cpus).run();
    } else {
      counts.completed += complete_
                              .with(job.state, job.started_at, job.elapsed_seconds, job.nodes, job.node_count,
                                    job.partition, job.cpus, same->row)
                              .run();
    }
  }

 private:
  struct Stored {
    JobRow row = 0;
    UnixTime submitted_at = 0;
    std::uint32_t restarts = 0;
    std::optional<UnixTime> started_at;
    bool has_ended = false;
  };

  inline static const std::string find_runs =
      "SELECT job, submitted_at, restarts, started_at, elapsed_seconds IS NOT NULL FROM jobs "
      "WHERE (?3 = '' OR cluster = '' OR cluster = ?3) AND ";

  Query insert_;
  Query find_;
  Query complete_;
  /// Fills in the columns that an earlier dump lacked.
  Query fill_in_;
};

}  // namespace

JobRow save_job(Database& database, const JobRecord& job) {
  JobRow row = 0;
  database.write([&](Connection& connection) {
    // The run may have been imported first, from a dump without its cluster or submit time. That row gets the
    // full key, so that it is updated below.
    if (job.elapsed_seconds) {
      Query(connection, R"sql(
        UPDATE OR IGNORE jobs SET cluster = ?1, id = ?2, submitted_at = ?3, restarts = ?4
        WHERE id IN (?2, ?5) AND started_at = ?6 AND imported AND cluster IN ('', ?1))sql")
          .with(job.cluster, job.id, job.submitted_at, job.restarts, job.raw_id, job.started_at)
          .run();
    }
    Query save(connection, insert_job + R"sql(
      ON CONFLICT (id, cluster, submitted_at, restarts) DO UPDATE SET
        name = ?5, user = iif(?6 = CAST(user_id AS TEXT), user, ?6), account = ?7, partition = ?8, state = ?9,
        started_at = ?10, elapsed_seconds = ?11, time_limit_seconds = ?12, nodes = ?13, node_count = ?14,
        tasks = ?15, raw_id = ?17, cpus = coalesce(?18, cpus))sql");
    with_job(save, job, job.restarts).run();
    Query(connection,
          "SELECT job FROM jobs WHERE id = ? AND cluster = ? AND submitted_at = ? AND restarts = ?")
        .with(job.id, job.cluster, job.submitted_at, job.restarts)
        .next(row);
  });
  return row;
}

void record_owner(Database& database, JobRow job, std::uint32_t user_id, const std::string& name) {
  database.write([&](Connection& connection) {
    Query(connection, "UPDATE jobs SET user_id = ? WHERE job = ? AND user_id IS NULL")
        .with(user_id, job)
        .run();
    if (name == std::to_string(user_id)) return;
    Query(connection, "UPDATE jobs SET user = ? WHERE user_id = ? AND user = CAST(user_id AS TEXT)")
        .with(name, user_id)
        .run();
  });
}

ImportCounts import_jobs(Database& database, const std::vector<JobRecord>& jobs) {
  ImportCounts counts;
  database.write([&](Connection& connection) {
    // 64 MiB, since each row looks into the indexes at another place.
    connection.exec("PRAGMA cache_size = -65536");
    Importer importer(connection);
    for (const JobRecord& job : jobs) importer.take(job, counts);
    connection.exec("UPDATE import_count SET imports = imports + 1");
  });
  return counts;
}

}  // namespace sadvise::db
