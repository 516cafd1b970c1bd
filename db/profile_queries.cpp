#include "db/profile_queries.hpp"

#include "db/connection.hpp"

namespace sadvise::db {

void save_profile(Database& database, JobRow job, const std::string& step, const Profile& profile,
                  const std::string& lines) {
  database.write([&](Connection& connection) {
    Query(connection, R"sql(
      INSERT INTO profiles (job, step, ranks, run_seconds, mpi_seconds, least_mpi_seconds, lines)
      VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
      ON CONFLICT (job, step) DO UPDATE SET
        ranks = ?3, run_seconds = ?4, mpi_seconds = ?5, least_mpi_seconds = ?6, lines = ?7
      WHERE ?4 > run_seconds)sql")
        .with(job, step, profile.traffic.ranks, profile.run_seconds, profile.mpi_seconds,
              profile.least_mpi_seconds, lines)
        .run();
    Query(connection, R"sql(
      DELETE FROM profiles WHERE profile IN (
        SELECT profile FROM profiles WHERE job = ? ORDER BY run_seconds DESC, step LIMIT -1 OFFSET 16))sql")
        .with(job)
        .run();
  });
}

std::map<std::string, std::string> load_profiles_of(Database& database, JobRow job) {
  std::map<std::string, std::string> by_step;
  database.read([&](Connection& connection) {
    Query rows(connection, "SELECT step, lines FROM profiles WHERE job = ?");
    rows.with(job);
    for (std::string step, lines; rows.next(step, lines);) by_step[step] = lines;
  });
  return by_step;
}

std::int64_t last_profile_number(Database& database) {
  std::int64_t number = 0;
  database.read(
      [&](Connection& connection) { Query(connection, "SELECT max(profile) FROM profiles").next(number); });
  return number;
}

std::vector<StepProfile> load_newest_profiles(Database& database, std::int64_t after, std::size_t max_bytes) {
  std::vector<StepProfile> profiles;
  database.read([&](Connection& connection) {
    Query kinds(connection, R"sql(
      SELECT max(profile) AS newest, user, name, program, words, ranks, node_count
      FROM profiles CROSS JOIN steps ON steps.job = profiles.job AND steps.id = step
                    CROSS JOIN jobs ON jobs.job = profiles.job
      WHERE profile > ? GROUP BY user, name, program, words, ranks ORDER BY newest DESC)sql");
    kinds.with(after);
    Query text(connection, "SELECT lines FROM profiles WHERE profile = ?");
    std::size_t bytes = 0;
    std::int64_t row = 0;
    for (StepProfile each; bytes < max_bytes && kinds.next(row, each.user, each.job_name, each.program,
                                                           each.words, each.ranks, each.nodes);) {
      text.with(row).next(each.lines);
      bytes += each.lines.size();
      profiles.push_back(each);
    }
  });
  return profiles;
}

std::vector<ProfiledTimes> load_profiled_times(Database& database, std::int64_t after) {
  std::vector<ProfiledTimes> times;
  database.read([&](Connection& connection) {
    Query rows(connection, R"sql(
      SELECT job, elapsed_seconds, sum(run_seconds), sum(mpi_seconds), sum(least_mpi_seconds)
      FROM profiles CROSS JOIN jobs USING (job)
      WHERE job IN (SELECT job FROM profiles WHERE profile > ?) AND elapsed_seconds IS NOT NULL GROUP BY job)sql");
    rows.with(after);
    for (ProfiledTimes each;
         rows.next(each.job, each.job_seconds, each.run_seconds, each.mpi_seconds, each.least_mpi_seconds);) {
      times.push_back(each);
    }
  });
  return times;
}

}  // namespace sadvise::db
