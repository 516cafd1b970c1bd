#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <limits>

#include "db/connection.hpp"
#include "db/history_queries.hpp"
#include "db/job_columns.hpp"
#include "db/job_queries.hpp"

// Jobs are saved by the daemon or imported from sacct. Both must agree on when two records are the same run.

namespace sadvise::db {
namespace {

/// An import looks up and adds so many jobs at once, which takes half the time.
constexpr std::size_t jobs_per_statement = 32;

std::string insert_jobs(std::size_t count) {
  const std::vector<std::string_view> rows(count, "(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  return fmt::format("INSERT INTO jobs ({}) VALUES {}", job_columns, fmt::join(rows, ", "));
}

Query& and_with_job(Query& insert, const JobRecord& job, std::uint32_t restarts) {
  using Text = std::string_view;
  return insert.and_with(Text(job.cluster), Text(job.id), job.submitted_at, restarts, Text(job.name),
                         Text(job.user), Text(job.account), Text(job.partition), Text(job.state),
                         job.started_at, job.elapsed_seconds, job.time_limit_seconds, Text(job.nodes),
                         job.node_count, job.tasks, job.imported, job.raw_id, job.cpus);
}

/// Its parameters are the id and the raw id, as text, of each of `count` jobs. It has a row if a stored job
/// may be one of them.
std::string find_any_job(std::size_t count) {
  return fmt::format(R"sql(
    SELECT 1 FROM (VALUES {})
      LEFT JOIN jobs AS by_id ON by_id.id = column1
      LEFT JOIN jobs AS by_own_raw_id ON by_own_raw_id.id = column2
      LEFT JOIN jobs AS by_its_raw_id ON by_its_raw_id.raw_id = column1
    WHERE coalesce(by_id.job, by_own_raw_id.job, by_its_raw_id.job) IS NOT NULL)sql",
                     fmt::join(std::vector<std::string_view>(count, "(?, ?)"), ", "));
}

/// It has a row if a stored job's id or raw id may lie between two numbers that have as many digits. Shorter
/// ids sort among those, and are passed over.
constexpr const char* find_job_in_range = R"sql(
  SELECT 1 FROM jobs WHERE id BETWEEN ?1 AND ?2 AND length(id) >= length(?1)
  UNION ALL SELECT 1 FROM jobs WHERE raw_id BETWEEN ?1 AND ?2)sql";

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

/// Zones differ by quarters of an hour. A whole day is more likely the next run of a daily job.
bool is_zone_difference(UnixTime seconds) { return seconds % 900 == 0 && std::abs(seconds) < 86400; }

class Importer {
 public:
  explicit Importer(Connection& connection)
      : connection_(connection),
        last_old_row_(Query(connection, "SELECT coalesce(max(job), 0) FROM jobs").only<JobRow>()),
        insert_(connection, insert_jobs(1)),
        insert_many_(connection, insert_jobs(jobs_per_statement)),
        find_in_range_(connection, find_job_in_range),
        find_any_(connection, find_any_job(jobs_per_statement)),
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
          WHERE job = ?1 AND imported AND (user = '' AND ?2 <> '' OR account = '' AND ?3 <> '' OR
            partition = '' AND ?4 <> '' OR time_limit_seconds IS NULL AND ?5 IS NOT NULL OR
            cpus IS NULL AND ?6 IS NOT NULL))sql") {}

  void take(std::span<const JobRecord> jobs) {
    if (jobs.size() != jobs_per_statement || !(lie_in_a_gap(jobs) || have_new_ids(jobs))) {
      for (const JobRecord& job : jobs) take(job);
      return;
    }
    insert_many_.with();
    for (const JobRecord& job : jobs) and_with_job(insert_many_, job, job.restarts);
    counts.added += insert_many_.run();
    JobRow row = connection_.last_inserted_row() - std::ssize(jobs);
    for (const JobRecord& job : jobs) note_unpredicted(++row, job);
  }

  ImportCounts counts;
  /// The least among the imported jobs that are new or have changed.
  std::optional<JobRow> first_job;
  UnixTime first_start = std::numeric_limits<UnixTime>::max();

 private:
  /// The usual case of have_new_ids, which one search decides: their ids are rising numbers, and no stored
  /// job's lies among those.
  bool lie_in_a_gap(std::span<const JobRecord> jobs) {
    const std::string& first = jobs.front().id;
    const std::string& last = jobs.back().id;
    const auto is_plain = [&](const JobRecord& job) {
      return !job.raw_id && job.id.size() == first.size() &&
             std::ranges::all_of(job.id, [](char each) { return each >= '0' && each <= '9'; });
    };
    if (!std::ranges::all_of(jobs, is_plain) ||
        std::ranges::adjacent_find(jobs, std::greater_equal{}, &JobRecord::id) != jobs.end())
      return false;
    return !find_in_range_.with(first, last).next();
  }

  /// It is sure that no stored job has any of their ids, and no two of them share one.
  bool have_new_ids(std::span<const JobRecord> jobs) {
    std::vector<std::size_t> hashes;
    const std::hash<std::string> hash;
    find_any_.with();
    for (const JobRecord& job : jobs) {
      const auto raw_id = job.raw_id ? std::optional(std::to_string(*job.raw_id)) : std::nullopt;
      find_any_.and_with(std::string_view(job.id), raw_id);
      hashes.push_back(hash(job.id));
      if (raw_id) hashes.push_back(hash(*raw_id));
    }
    std::ranges::sort(hashes);
    return std::ranges::adjacent_find(hashes) == hashes.end() && !find_any_.next();
  }

  void note_unpredicted(JobRow row, const JobRecord& job) {
    first_job = std::min(first_job.value_or(row), row);
    first_start = std::min(first_start, job.started_at.value_or(0));
  }

  void take(const JobRecord& job) {
    std::uint32_t restarts = job.restarts;
    std::optional<Stored> same;
    find_.with(job.id, job.raw_id, job.cluster);
    Stored run;
    std::size_t runs = 0;
    for (; find_.next(run.row, run.submitted_at, run.restarts, run.started_at, run.elapsed_seconds); ++runs) {
      const bool same_submission = run.submitted_at == job.submitted_at;
      if (is_same_start(run.started_at, job.started_at) || (!same && same_submission && !run.started_at))
        same = run;
      if (same_submission) restarts = std::max(restarts, run.restarts + 1);
    }
    // The runs of a job of scrontab's share an id, and also lie whole hours apart. But they come several at
    // once.
    if (!same && runs == 1 && run.row <= last_old_row_ && is_in_other_zone(run, job)) {
      ++counts.known;
      ++counts.in_other_zone;
    } else if (!same) {
      counts.added += and_with_job(insert_.with(), job, restarts).run();
      note_unpredicted(connection_.last_inserted_row(), job);
    } else if (same->elapsed_seconds) {
      ++counts.known;
      fill_in_.with(same->row, job.user, job.account, job.partition, job.time_limit_seconds, job.cpus);
      if (fill_in_.run() > 0) note_unpredicted(same->row, job);
    } else {
      counts.completed += complete_
                              .with(job.state, job.started_at, job.elapsed_seconds, job.nodes, job.node_count,
                                    job.partition, job.cpus, same->row)
                              .run();
    }
  }

  struct Stored {
    JobRow row = 0;
    UnixTime submitted_at = 0;
    std::uint32_t restarts = 0;
    std::optional<UnixTime> started_at;
    std::optional<double> elapsed_seconds;
  };

  static bool is_in_other_zone(const Stored& run, const JobRecord& job) {
    return run.elapsed_seconds == job.elapsed_seconds && run.started_at && job.started_at &&
           is_zone_difference(*run.started_at - *job.started_at);
  }

  inline static const std::string find_runs =
      "SELECT job, submitted_at, restarts, started_at, elapsed_seconds FROM jobs "
      "WHERE (?3 = '' OR cluster = '' OR cluster = ?3) AND ";

  Connection& connection_;
  JobRow last_old_row_;
  Query insert_;
  Query insert_many_;
  Query find_in_range_;
  Query find_any_;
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
    Query save(connection, insert_jobs(1) + R"sql(
      ON CONFLICT (id, cluster, submitted_at, restarts) DO UPDATE SET
        name = ?5, user = iif(?6 = CAST(user_id AS TEXT), user, ?6), account = ?7, partition = ?8, state = ?9,
        started_at = ?10, elapsed_seconds = ?11, time_limit_seconds = ?12, nodes = ?13, node_count = ?14,
        tasks = ?15, raw_id = ?17, cpus = coalesce(?18, cpus))sql");
    and_with_job(save, job, job.restarts).run();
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
    Importer importer(connection);
    for (std::size_t done = 0; done < jobs.size(); done += jobs_per_statement)
      importer.take(std::span(jobs).subspan(done, std::min(jobs_per_statement, jobs.size() - done)));
    if (importer.first_job) add_unpredicted_import(database, *importer.first_job, importer.first_start);
    counts = importer.counts;
  });
  return counts;
}

}  // namespace sadvise::db
