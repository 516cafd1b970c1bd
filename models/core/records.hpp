#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/core/decision.hpp"

// What is kept of jobs. Nodes are hostlists here, since a record outlives the topology that it ran on.

namespace sadvise {

struct StepRecord {
  /// Slurm's step number, or "batch" for what the script's own mpirun got.
  std::string id;
  UnixTime launched_at = 0;
  std::string nodes;
  std::uint32_t tasks = 0;
  /// The file's name alone, without its folder or arguments.
  std::string program;
  std::string words;
  /// The MPI libraries that the hints were made for, separated by commas.
  std::string libraries;
  Advice hints;
  /// A line for each hint, for people.
  std::string hint_summary;
  /// A line for each variable, as NAME=VALUE.
  std::string variables;
  Advice order;
  /// The nodes in the advised order.
  std::string ordered_nodes;
  /// Without the time for which its job was suspended.
  std::optional<double> elapsed_seconds;
  /// It stands for a batch script's mpirun, and none has been seen to start.
  bool awaits_mpirun = false;
  /// It was sent hints or the preload, and has not said that it got them.
  bool awaits_confirmation = false;
  /// The collectives that `hints` is about, by name, with commas between.
  std::string hinted_collectives;
};

/// The end of one of a job's suspensions.
struct Resumption {
  UnixTime resumed_at = 0;
  /// All the job's suspensions until then.
  std::int64_t suspended_seconds = 0;
};

/// The end of a run that Slurm no longer shows.
struct RunEnd {
  std::string state;
  std::optional<UnixTime> ended_at;
};

/// One run of a job. Cluster, id, submit time and restarts identify it.
struct JobRecord {
  std::string cluster;
  /// As sacct prints it: 12, 12_3 or 12+1.
  std::string id;
  UnixTime submitted_at = 0;
  std::uint32_t restarts = 0;

  std::string name;
  std::string user;
  std::string account;
  std::string partition;
  std::string state;
  std::optional<UnixTime> started_at;
  std::optional<double> elapsed_seconds;
  std::optional<std::int64_t> time_limit_seconds;
  std::string nodes;
  std::uint32_t node_count = 0;
  std::optional<std::uint32_t> tasks;

  /// The run time expected when it started, with the bounds of a 90% interval.
  struct Prediction {
    double seconds = 0;
    double low_seconds = 0;
    double high_seconds = 0;
  };
  std::optional<Prediction> prediction;

  std::optional<Decision> decision;
  std::vector<StepRecord> steps;
  /// Whether the suspect tier affected its nodes. Absent unless the daemon saw it start.
  std::optional<Advice> tier;

  /// It is known only from an import of sacct's output.
  bool imported = false;
  /// Slurm's own number, where that is not `id`.
  std::optional<std::uint32_t> raw_id;
  std::optional<std::uint32_t> cpus;
  /// Its key in the database that it was read from.
  std::int64_t row = 0;
};

inline constexpr double max_job_seconds = 100 * 365.25 * 86400;

/// The name of sadvise's own jobs, from which nothing is learned.
inline constexpr const char* probe_job_name = "sadvise-probe";

}  // namespace sadvise
