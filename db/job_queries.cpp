#include "db/job_queries.hpp"

#include <algorithm>
#include <future>

#include "db/connection.hpp"
#include "db/job_columns.hpp"
#include "models/core/progress.hpp"

namespace sadvise::db {
namespace {

constexpr std::size_t page_rows = 2000;

/// Reports the progress of a scan of all jobs that has reached `row`.
void report_scan(Database& database, JobRow row) {
  if (!ProgressObserver::exists()) return;
  JobRow first = 0;
  JobRow last = 0;
  database.read([&](Connection& connection) {
    Query(connection, "SELECT (SELECT min(job) FROM jobs), (SELECT max(job) FROM jobs)").next(first, last);
  });
  ProgressObserver::report(std::max(row, first) - first, last - first);
}

template <class Whole, class Part>
std::optional<Part> part_of(const std::optional<Whole>& whole, Part Whole::*part) {
  return whole ? std::optional((*whole).*part) : std::nullopt;
}

std::optional<Candidate> read_candidate(Query& row) {
  Candidate candidate;
  row.read(candidate.nodes, candidate.seconds.value, candidate.seconds.uncertainty);
  return candidate.nodes.empty() ? std::nullopt : std::optional(candidate);
}

Decision read_decision(Query& row) {
  Decision decision;
  row.next(decision.token, decision.decided_at, decision.user_id, decision.mode, decision.words,
           decision.request, decision.advice.action, decision.advice.reason.code,
           decision.advice.reason.text);
  decision.baseline = read_candidate(row);
  decision.advised = read_candidate(row);
  row.read(decision.is_at_start);
  return decision;
}

std::vector<StepRecord> read_steps(Query& rows) {
  std::vector<StepRecord> steps;
  for (StepRecord step;
       rows.next(step.id, step.launched_at, step.nodes, step.tasks, step.program, step.words, step.libraries,
                 step.hints.action, step.hints.reason.code, step.hints.reason.text, step.hint_summary,
                 step.variables, step.order.action, step.order.reason.code, step.order.reason.text,
                 step.ordered_nodes, step.awaits_mpirun, step.awaits_confirmation, step.hinted_collectives,
                 step.elapsed_seconds);) {
    steps.push_back(step);
  }
  return steps;
}

const std::string decision_columns =
    "token, decided_at, user_id, mode, words, request, action, reason_code, reason, baseline_nodes, "
    "baseline_seconds, "
    "baseline_uncertainty, advised_nodes, advised_seconds, advised_uncertainty, is_at_start";
const std::string step_columns =
    "id, launched_at, nodes, tasks, program, words, libraries, hints_action, hints_reason_code, "
    "hints_reason, "
    "hint_summary, variables, order_action, order_reason_code, order_reason, ordered_nodes, awaits_mpirun, "
    "awaits_confirmation, hinted_collectives";

/// SQL for a step's run time without its job's suspensions, which srun's own timing includes. The extra
/// second allows for Slurm's times and `launched_at` being whole seconds.
const std::string step_seconds = R"sql(
  max(0, elapsed_seconds - (
    SELECT coalesce(max(suspended_seconds), 0) - coalesce(max(iif(resumed_at <= launched_at, suspended_seconds, 0)), 0)
    FROM resumptions WHERE job = steps.job AND resumed_at <= launched_at + elapsed_seconds + 1)))sql";

class JobReader {
 public:
  /// `condition` is SQL on the table of jobs.
  JobReader(Connection& connection, const std::string& condition)
      : jobs_(connection,
              "SELECT job, decision, predicted_seconds, predicted_low_seconds, "
              "predicted_high_seconds, tier_action, tier_reason_code, tier_reason, " +
                  job_columns + " FROM jobs WHERE " + condition),
        decisions_(connection, "SELECT " + decision_columns + " FROM decisions WHERE decision = ?"),
        steps_(connection, "SELECT " + step_columns + ", " + step_seconds +
                               " FROM steps WHERE job = ? ORDER BY id <> 'batch', CAST(id AS INTEGER)") {}

  /// Appends the jobs that meet the condition with these parameters.
  template <class... Values>
  void read(std::vector<JobRecord>& jobs, const Values&... values) {
    jobs_.with(values...);
    for (JobRow row = 0; jobs_.next(row);) {
      jobs.emplace_back().row = row;
      read_rest(jobs.back());
    }
  }

 private:
  void read_rest(JobRecord& job) {
    std::int64_t decision = 0;
    JobRecord::Prediction prediction;
    std::optional<Action> tier_action;
    Reason tier_reason;
    jobs_.read(decision, prediction.seconds, prediction.low_seconds, prediction.high_seconds, tier_action,
               tier_reason.code, tier_reason.text, job.cluster, job.id, job.submitted_at, job.restarts,
               job.name, job.user, job.account, job.partition, job.state, job.started_at, job.elapsed_seconds,
               job.time_limit_seconds, job.nodes, job.node_count, job.tasks, job.imported, job.raw_id,
               job.cpus);
    if (prediction.seconds > 0) job.prediction = prediction;
    if (tier_action) job.tier = {*tier_action, std::move(tier_reason)};
    if (decision != 0) job.decision = read_decision(decisions_.with(decision));
    if (!job.imported) job.steps = read_steps(steps_.with(job.row));
  }

  Query jobs_;
  Query decisions_;
  Query steps_;
};

}  // namespace

void record_start(Database& database, const JobRecord& job) {
  using Prediction = JobRecord::Prediction;
  const Advice tier = job.tier.value();
  database.write([&](Connection& connection) {
    Query(connection, R"sql(
      UPDATE jobs SET predicted_seconds = ?, predicted_low_seconds = ?, predicted_high_seconds = ?,
        tier_action = ?, tier_reason_code = ?, tier_reason = ?
      WHERE job = ? AND tier_action IS NULL AND NOT imported)sql")
        .with(part_of(job.prediction, &Prediction::seconds),
              part_of(job.prediction, &Prediction::low_seconds),
              part_of(job.prediction, &Prediction::high_seconds), tier.action, tier.reason.code,
              tier.reason.text, job.row)
        .run();
  });
}

void close_lost_jobs(Database& database, const std::string& cluster,
                     const std::function<std::optional<RunEnd>(const JobRecord&)>& end_of) {
  database.write([&](Connection& connection) {
    Query open(connection, R"sql(
      SELECT job, id, submitted_at, restarts FROM jobs
      WHERE cluster = ? AND elapsed_seconds IS NULL AND NOT imported AND state IN ('PENDING', 'RUNNING', 'SUSPENDED'))sql");
    Query close(connection, R"sql(
      UPDATE jobs SET state = ?1, elapsed_seconds = max(0, ?2 - started_at -
        (SELECT coalesce(max(suspended_seconds), 0) FROM resumptions WHERE job = ?3))
      WHERE job = ?3)sql");
    open.with(cluster);
    for (JobRecord job; open.next(job.row, job.id, job.submitted_at, job.restarts);) {
      if (const auto end = end_of(job)) close.with(end->state, end->ended_at, job.row).run();
    }
  });
}

std::optional<KnownRun> find_run(Database& database, std::uint32_t slurm_id, UnixTime alive_at,
                                 const std::string& step_id, std::optional<std::uint32_t> restarts) {
  KnownRun run;
  database.read([&](Connection& connection) {
    Query(connection, R"sql(
      SELECT job, user_id, elapsed_seconds IS NOT NULL FROM jobs
      WHERE (id = ?1 OR raw_id = ?2) AND NOT imported AND user_id IS NOT NULL AND state <> 'UNKNOWN'
        AND restarts = coalesce(?5, restarts)
        AND iif(state IN ('PENDING', 'RUNNING', 'SUSPENDED'), ?3,
                coalesce(started_at, submitted_at) + coalesce(elapsed_seconds, 0) +
                (SELECT coalesce(max(suspended_seconds), 0) FROM resumptions WHERE job = jobs.job)) >= ?3
      ORDER BY EXISTS (SELECT 1 FROM steps WHERE job = jobs.job AND id = ?4) DESC, job DESC LIMIT 1)sql")
        .with(std::to_string(slurm_id), slurm_id, alive_at, step_id, restarts)
        .next(run.row, run.user_id, run.has_ended);
  });
  return run.row == 0 ? std::nullopt : std::optional(run);
}

std::uint32_t newest_slurm_id(Database& database) {
  std::uint32_t id = 0;
  database.read([&](Connection& connection) {
    Query(connection, R"sql(
      SELECT max(coalesce(raw_id, CAST(id AS INTEGER)))
      FROM (SELECT id, raw_id FROM jobs WHERE NOT imported ORDER BY job DESC LIMIT 1000))sql")
        .next(id);
  });
  return id;
}

void add_decision(Database& database, const Decision& decision) {
  const auto baseline_seconds = part_of(decision.baseline, &Candidate::seconds);
  const auto advised_seconds = part_of(decision.advised, &Candidate::seconds);
  database.write([&](Connection& connection) {
    Query(connection, "INSERT OR IGNORE INTO decisions (" + decision_columns +
                          ") VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")
        .with(decision.token, decision.decided_at, decision.user_id, decision.mode, decision.words,
              decision.request, decision.advice.action, decision.advice.reason.code,
              decision.advice.reason.text, part_of(decision.baseline, &Candidate::nodes),
              part_of(baseline_seconds, &Estimate::value), part_of(baseline_seconds, &Estimate::uncertainty),
              part_of(decision.advised, &Candidate::nodes), part_of(advised_seconds, &Estimate::value),
              part_of(advised_seconds, &Estimate::uncertainty), decision.is_at_start)
        .run();
  });
}

void link_decision(Database& database, JobRow job, const std::string& token, std::uint32_t user_id,
                   bool is_guess) {
  database.write([&](Connection& connection) {
    Query(connection, R"sql(
      UPDATE jobs SET decision = decisions.decision FROM decisions
      WHERE job = ? AND token = ? AND decisions.user_id = ? AND (jobs.decision IS NULL OR NOT ?)
        AND NOT EXISTS (SELECT 1 FROM decisions AS own WHERE own.decision = jobs.decision AND own.is_at_start))sql")
        .with(job, token, user_id, is_guess)
        .run();
  });
}

void add_start_decision(Database& database, JobRow job, Decision decision,
                        const std::string& submission_token) {
  database.write([&](Connection& connection) {
    Query(connection, "SELECT request FROM decisions WHERE token = ? AND user_id = ?")
        .with(submission_token, decision.user_id)
        .next(decision.request);
    add_decision(database, decision);
    Query(connection,
          "UPDATE jobs SET decision = (SELECT decision FROM decisions WHERE token = ?) WHERE job = ?")
        .with(decision.token, job)
        .run();
  });
}

void save_step(Database& database, JobRow job, const StepRecord& step) {
  database.write([&](Connection& connection) {
    // What is already known of the step's confirmation and end stays.
    std::optional<double> elapsed_seconds;
    bool awaits_mpirun = true;
    bool awaits_confirmation = true;
    std::string hinted_collectives;  // which the spool of an earlier release lacks
    Query(connection,
          "SELECT elapsed_seconds, awaits_mpirun, awaits_confirmation, hinted_collectives FROM steps WHERE "
          "job = ? AND id = ?")
        .with(job, step.id)
        .next(elapsed_seconds, awaits_mpirun, awaits_confirmation, hinted_collectives);
    Query(connection,
          "REPLACE INTO steps (job, " + step_columns +
              ", elapsed_seconds) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")
        .with(job, step.id, step.launched_at, step.nodes, step.tasks, step.program, step.words,
              step.libraries, step.hints.action, step.hints.reason.code, step.hints.reason.text,
              step.hint_summary, step.variables, step.order.action, step.order.reason.code,
              step.order.reason.text, step.ordered_nodes, awaits_mpirun && step.awaits_mpirun,
              awaits_confirmation && step.awaits_confirmation,
              step.hinted_collectives.empty() ? hinted_collectives : step.hinted_collectives,
              elapsed_seconds ? elapsed_seconds : step.elapsed_seconds)
        .run();
  });
}

void confirm_step(Database& database, JobRow job, const std::string& step_id, bool has_hints) {
  database.write([&](Connection& connection) {
    Query(connection, R"sql(
      UPDATE steps SET awaits_mpirun = 0, awaits_confirmation = awaits_confirmation AND NOT ?
      WHERE job = ? AND id = ?)sql")
        .with(has_hints, job, step_id)
        .run();
  });
}

void finish_step(Database& database, JobRow job, const std::string& step_id, double elapsed_seconds) {
  database.write([&](Connection& connection) {
    // Only an srun that has had its answer reports its end.
    Query finish(connection, R"sql(
      UPDATE steps SET elapsed_seconds = coalesce(elapsed_seconds, ?), awaits_confirmation = 0
      WHERE job = ? AND id = ?)sql");
    if (finish.with(elapsed_seconds, job, step_id).run() > 0) return;
    const Advice not_asked{Action::none, {ReasonCode::not_asked, "only the step's end reached the daemon"}};
    save_step(database, job,
              {.id = step_id, .hints = not_asked, .order = not_asked, .elapsed_seconds = elapsed_seconds});
  });
}

void add_resumption(Database& database, JobRow job, const Resumption& resumption) {
  database.write([&](Connection& connection) {
    Query(connection, "REPLACE INTO resumptions VALUES (?, ?, ?)")
        .with(job, resumption.resumed_at, resumption.suspended_seconds)
        .run();
  });
}

std::string own_cluster(Database& database) {
  std::string cluster;
  database.read([&](Connection& connection) {
    Query(connection, "SELECT cluster FROM jobs WHERE NOT imported ORDER BY job DESC LIMIT 1").next(cluster);
  });
  return cluster;
}

std::size_t count_jobs(Database& database) {
  std::size_t count = 0;
  database.read([&](Connection& connection) { Query(connection, "SELECT count(*) FROM jobs").next(count); });
  return count;
}

void for_each_job(Database& database, const std::optional<std::string>& id,
                  const std::function<void(JobRecord&&)>& visit) {
  // The ranges stand for "starts with ID_" and "starts with ID+", in a form that uses the index.
  const std::string of_id =
      "id = ?1 OR id BETWEEN ?1 || '_' AND ?1 || '`' OR id BETWEEN ?1 || '+' AND ?1 || ',' ORDER BY +job";
  std::vector<JobRecord> page;
  if (id) {
    database.read([&](Connection& connection) { JobReader(connection, of_id).read(page, *id); });
  } else {
    page = load_jobs_after(database, 0);
  }
  while (!page.empty()) {
    if (!id) report_scan(database, page.front().row);
    std::future<std::vector<JobRecord>> next;
    if (!id && page.size() == page_rows)
      next = std::async(std::launch::async, load_jobs_after, std::ref(database), page.back().row);
    for (JobRecord& job : page) visit(std::move(job));
    page = next.valid() ? next.get() : std::vector<JobRecord>{};
  }
}

std::vector<JobRecord> load_jobs_after(Database& database, JobRow last) {
  report_scan(database, last);
  std::vector<JobRecord> page;
  page.reserve(page_rows);
  database.read([&](Connection& connection) {
    JobReader(connection, "job > ? ORDER BY job LIMIT ?").read(page, last, page_rows);
  });
  return page;
}

std::vector<JobRecord> load_jobs(Database& database, const std::vector<JobRow>& rows) {
  std::vector<JobRecord> jobs;
  database.read([&](Connection& connection) {
    // While this statement is open, SQLite keeps its lock on the file, and need not take it again for each
    // job.
    Query lock(connection, "SELECT 1 FROM sqlite_schema");
    lock.next();
    JobReader reader(connection, "job BETWEEN ? AND ? ORDER BY job");
    jobs.reserve(rows.size());
    for (std::size_t first = 0, end = 1; first < rows.size(); first = end++) {
      while (end < rows.size() && rows[end] == rows[end - 1] + 1) ++end;
      reader.read(jobs, rows[first], rows[end - 1]);
    }
  });
  return jobs;
}

}  // namespace sadvise::db
