#include "advisor/protocol/jobs.hpp"

#include "advisor/protocol/json_faults.hpp"

namespace sadvise {

SADVISE_FIELDS(CollectiveUse, collective, on_all_ranks, calls, bytes, seconds)
SADVISE_FIELDS(ScheduleUse, collective, algorithm, calls)
SADVISE_FIELDS(Transfer, from, to, bytes)
SADVISE_FIELDS(PauseOrder, since, user, reason)

}  // namespace sadvise

namespace sadvise::protocol {

SADVISE_FIELDS(SelectorStatus, connected, starts, decided, moved, missed)
SADVISE_MESSAGE(Status, version, mode, partitions, nodes, measured_nodes, suspect_nodes, jobs, topology,
                slurm_reachable, can_set_weights, requests_from_jobs, paused, database_problem, lost,
                hints_problem, selector, faults)
SADVISE_MESSAGE(GetStatus, version)
SADVISE_FIELDS(CandidateRow, nodes, predicted_seconds, uncertainty_seconds)
SADVISE_FIELDS(DecisionRow, mode, words, request, action, baseline, advised)
SADVISE_FIELDS(ProfileRow, ranks, run_seconds, mpi_seconds, least_mpi_seconds, collectives, sent_bytes,
               busiest_pairs, replaced_broadcasts, plain_operations, plain_datatypes, fast_looks_safe,
               own_schedules)
SADVISE_FIELDS(StepRow, id, program, nodes, tasks, elapsed_seconds, libraries, hints, hint_summary, variables,
               order, ordered_nodes, profile)
SADVISE_FIELDS(JobCause, usual_seconds, like_runs, slowdown, is_unusual, faults, certainty, waited_for,
               waited_for_factor)
SADVISE_MESSAGE(JobRow, id, name, user, partition, state, submitted_at, started_at, nodes, elapsed_seconds,
                predicted_seconds, predicted_low_seconds, predicted_high_seconds, steered, hints, reason,
                reason_code, decision, steps, suspect_tier, cause)
SADVISE_MESSAGE(JobList, jobs)
SADVISE_MESSAGE(JobPage, jobs, next)
SADVISE_MESSAGE(ListJobs, ids, users, partitions, states, nodelist, since, until, page)
SADVISE_MESSAGE(GetJob, id)
SADVISE_MESSAGE(StoredJobs, added, completed, known, in_other_zone)
SADVISE_FIELDS(ImportJobs, lines)
SADVISE_MESSAGE(HistorySummary, runs, workloads, suspects, fitted_runs, suspect_switches)
SADVISE_MESSAGE(JobImport, rows, added, completed, known, skipped, problems, history)

template <>
std::string encode<ImportJobs>(const ImportJobs& message, bool /*indented*/) {
  return message.lines;
}

template <>
ImportJobs decode<ImportJobs>(std::string_view json) {
  // A line begins with its job's id.
  const bool is_bare = json.empty() || (json.front() >= '0' && json.front() <= '9');
  return is_bare ? ImportJobs{std::string(json)} : parse_as<ImportJobs>(json);
}

void to_json(nlohmann::json&, const Learn&) {}
void from_json(const nlohmann::json&, Learn&) {}
SADVISE_CODEC(Learn)

}  // namespace sadvise::protocol
