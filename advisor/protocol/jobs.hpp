#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "advisor/protocol/codec.hpp"
#include "advisor/protocol/faults.hpp"
#include "models/core/decision.hpp"
#include "models/core/operations.hpp"
#include "models/schedules/profile.hpp"

namespace sadvise::protocol {

/// The counts are of job starts, since slurmctld's own start.
struct SelectorStatus {
  bool connected = false;
  std::uint64_t starts = 0;
  std::uint64_t decided = 0;
  std::uint64_t moved = 0;
  std::uint64_t missed = 0;
};

struct Status {
  std::string version;
  Mode mode = Mode::shadow;
  /// The partitions that have a mode of their own.
  std::map<std::string, Mode> partitions;
  std::size_t nodes = 0;
  std::size_t measured_nodes = 0;
  std::size_t suspect_nodes = 0;
  std::size_t jobs = 0;
  /// "imported" or "slurm".
  std::optional<std::string> topology;
  /// These are unknown without a daemon.
  std::optional<bool> slurm_reachable;
  std::optional<bool> can_set_weights;
  std::optional<std::size_t> requests_from_jobs;
  std::optional<PauseOrder> paused;
  /// Why the daemon's latest job events could not be stored.
  std::optional<std::string> database_problem;
  /// Records that could not be recovered, of all kinds.
  std::uint64_t lost = 0;
  /// Why the daemon cannot write to the hints directory.
  std::optional<std::string> hints_problem;
  /// Unknown without a daemon.
  std::optional<SelectorStatus> selector;
  /// Those that last, the worst first.
  std::vector<FaultBrief> faults;
};

struct GetStatus {
  static constexpr const char* path = "/v1/status";
  using Reply = Status;

  /// The caller's release.
  std::string version;
};

struct CandidateRow {
  std::vector<std::string> nodes;
  /// The time to send the assumed traffic once. It is not the job's run time.
  double predicted_seconds = 0;
  double uncertainty_seconds = 0;
};

struct DecisionRow {
  Mode mode = Mode::shadow;
  std::string words;
  std::string request;
  Action action = Action::none;
  std::optional<CandidateRow> baseline;
  std::optional<CandidateRow> advised;
};

/// What libsadvise-mpi.so measured; see Profile.
struct ProfileRow {
  std::uint32_t ranks = 0;
  double run_seconds = 0;
  double mpi_seconds = 0;
  double least_mpi_seconds = 0;
  std::vector<CollectiveUse> collectives;
  /// From rank to rank, by all of them together.
  double sent_bytes = 0;
  std::vector<Transfer> busiest_pairs;
  double replaced_broadcasts = 0;
  bool plain_operations = false;
  bool plain_datatypes = false;
  bool fast_looks_safe = false;
  std::vector<ScheduleUse> own_schedules;
};

struct StepRow {
  std::string id;
  std::string program;
  std::string nodes;
  std::uint32_t tasks = 0;
  std::optional<double> elapsed_seconds;
  std::vector<std::string> libraries;
  Advice hints;
  /// What the hints are, or would have been.
  std::vector<std::string> hint_summary;
  /// NAME=VALUE
  std::vector<std::string> variables;
  Advice order;
  std::string ordered_nodes;
  /// Only where one job is asked for.
  std::optional<ProfileRow> profile;
};

struct JobRow {
  std::string id;
  std::string name;
  std::string user;
  std::string partition;
  std::string state;
  UnixTime submitted_at = 0;
  std::optional<UnixTime> started_at;
  std::vector<std::string> nodes;
  std::optional<double> elapsed_seconds;
  /// The run time that was predicted from past jobs, and its 90% interval.
  std::optional<double> predicted_seconds;
  std::optional<double> predicted_low_seconds;
  std::optional<double> predicted_high_seconds;
  /// It really got the advised nodes.
  bool steered = false;
  /// The hints that any of its steps was offered.
  std::vector<std::string> hints;
  /// Why its nodes were or were not chosen.
  std::string reason;
  std::string reason_code;
  std::optional<DecisionRow> decision;
  std::vector<StepRow> steps;
  /// Whether the suspect tier affected the choice of its nodes. Absent unless the daemon saw the job start.
  std::optional<Advice> suspect_tier;
  /// Only where one job is asked for, and it has started.
  std::optional<JobCause> cause;
};

struct JobList {
  std::vector<JobRow> jobs;
};

struct JobPage {
  std::vector<JobRow> jobs;
  /// The `page` to ask for next. Absent on the last page.
  std::optional<std::int64_t> next;
};

/// Each filter is a list with commas, and an empty one lets all pass.
struct ListJobs {
  static constexpr const char* path = "/v1/jobs";
  using Reply = JobPage;

  std::string ids;
  std::string users;
  std::string partitions;
  std::string states;
  /// A hostlist.
  std::string nodelist;
  /// Jobs that waited or ran at some time in between.
  std::optional<UnixTime> since;
  std::optional<UnixTime> until;
  /// 0 for the first page, and then each page's `next`. Without it, all jobs come at once.
  std::optional<std::int64_t> page;
};

/// The newest run with this id.
struct GetJob {
  static constexpr const char* path = "/v1/job";
  using Reply = JobRow;

  std::string id;
};

struct StoredJobs {
  std::size_t added = 0;
  /// Known runs whose end the daemon had missed.
  std::size_t completed = 0;
  std::size_t known = 0;
  /// Those of `known` that are stored with the times of another zone.
  std::size_t in_other_zone = 0;
};

inline std::string summary_of(const StoredJobs& stored) {
  return "Added " + std::to_string(stored.added) + (stored.added == 1 ? " job" : " jobs") +
         ", and completed " + std::to_string(stored.completed) + ".";
}

/// One batch of an import. Nothing is learned from it until Learn is asked for.
/// It travels as its bare lines, since JSON would add a fifth to the time of an import. The JSON of earlier
/// releases is read too.
struct ImportJobs {
  static constexpr const char* path = "/v1/import/jobs";
  using Reply = StoredJobs;

  /// As append_job_line writes them.
  std::string lines;
};

struct HistorySummary {
  std::size_t runs = 0;
  /// Those with enough runs to be judged.
  std::size_t workloads = 0;
  std::vector<std::string> suspects;
  /// Fewer than `runs` if the history is too long for one fit.
  std::size_t fitted_runs = 0;
  std::vector<std::string> suspect_switches;
};

struct Learn {
  static constexpr const char* path = "/v1/learn";
  using Reply = HistorySummary;
};

/// What `import jobs` prints. `rows` is the sum of the stored and the skipped.
struct JobImport {
  std::size_t rows = 0;
  std::size_t added = 0;
  std::size_t completed = 0;
  std::size_t known = 0;
  std::map<std::string, std::size_t> skipped;
  std::vector<std::string> problems;
  HistorySummary history;
};

}  // namespace sadvise::protocol
