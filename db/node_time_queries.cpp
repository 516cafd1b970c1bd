#include "db/node_time_queries.hpp"

#include "db/connection.hpp"

namespace sadvise::db {

void save_node_times(Database& database, JobRow job, const std::string& step, const Profile& profile) {
  if (profile.nodes.empty()) return;
  database.write([&](Connection& connection) {
    Query longer(connection, "SELECT 1 FROM profiles WHERE job = ? AND run_seconds > ?");
    if (longer.with(job, profile.run_seconds).next()) return;
    Query(connection, "DELETE FROM node_times WHERE job = ?").with(job).run();
    Query insert(connection, "INSERT INTO node_times VALUES (?, ?, ?, ?, ?, ?, ?)");
    for (std::size_t position = 0; position < profile.nodes.size(); ++position) {
      const NodeTime& each = profile.nodes[position];
      insert
          .with(job, position, step, each.node, each.ranks, each.busy_seconds, each.incoming_seconds_per_byte)
          .run();
    }
  });
}

std::vector<JobNodeTimes> load_node_times(Database& database, std::size_t max_nodes) {
  std::vector<JobNodeTimes> jobs;
  database.read([&](Connection& connection) {
    Query runs(connection, R"sql(
      SELECT node_times.job, started_at, user, program, words, jobs.nodes, run_seconds
      FROM node_times CROSS JOIN jobs USING (job)
                      CROSS JOIN profiles USING (job, step)
                      CROSS JOIN steps ON steps.job = node_times.job AND steps.id = node_times.step
      WHERE position = 0 AND started_at IS NOT NULL ORDER BY node_times.job DESC)sql");
    Query nodes(connection, R"sql(
      SELECT node, ranks, busy_seconds, incoming_seconds_per_byte FROM node_times WHERE job = ? ORDER BY position)sql");
    std::size_t count = 0;
    JobRow row = 0;
    for (JobNodeTimes job; count < max_nodes && runs.next(row, job.started_at, job.user, job.program,
                                                          job.words, job.job_nodes, job.run_seconds);) {
      job.nodes.clear();
      nodes.with(row);
      for (NodeTime each;
           nodes.next(each.node, each.ranks, each.busy_seconds, each.incoming_seconds_per_byte);)
        job.nodes.push_back(each);
      count += job.nodes.size();
      jobs.push_back(job);
    }
  });
  return jobs;
}

}  // namespace sadvise::db
