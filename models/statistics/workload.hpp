#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "models/core/names.hpp"
#include "models/statistics/cohort.hpp"
#include "models/statistics/sensitivity.hpp"
#include "models/statistics/trials.hpp"

namespace sadvise {

enum class WorkloadKind {
  too_few_runs,
  steady,
  /// One name covers different work. A tag would tell it apart.
  mixed,
  fills_time_limit
};
constexpr auto names_of(WorkloadKind) {
  return std::array{"too_few_runs", "steady", "mixed", "fills_time_limit"};
}

/// Of the completed runs since the work last changed.
struct Variability {
  std::size_t runs = 0;
  double mean_seconds = 0;
  double median_seconds = 0;
  double coefficient_of_variation = 0;
  double p95_over_median = 1;
  double max_over_min = 1;
  /// The shares of the variance of log time that slow hardware, and hops and link sharing, explain.
  double hardware_share = 0;
  double network_share = 0;
};

/// The work itself changed, as with a new version of the code.
struct Shift {
  UnixTime at = 0;
  /// Run time after over run time before.
  double ratio = 1;
};

struct NetworkSensitivity {
  std::optional<Association> leaf_switches;
  std::optional<Association> hops;
  std::optional<Association> sharing;
  /// Where g is the evaluator's cost of a run's nodes over the workload's median cost. A profile gives it
  /// too, and the narrower of the two intervals counts.
  std::optional<Interval> sigma;
  /// Set if sigma is from an experiment, which outranks both.
  std::optional<UnixTime> measured_at;
};

/// What `sadvise sensitivity` measured of one user's program, on some number of nodes.
struct MeasuredSensitivity {
  std::string user;
  /// As in WorkloadKey. With a tag, the program does not count.
  std::string tag;
  std::string program;
  std::uint32_t nodes = 0;
  UnixTime measured_at = 0;
  Interval sigma;

  /// Where the key has no program, the job's name stands for it, as srun gives it that name.
  bool is_of(const WorkloadKey& key) const;
};

struct RunForecast {
  Interval seconds;
  /// The plain rule that a forecast must beat: the median of the last five like runs. Nothing without any.
  std::optional<double> baseline_seconds;
};
using ForecastListener = std::function<void(RunIndex, const std::optional<RunForecast>&)>;

struct Workload {
  /// Into the log's workloads.
  std::uint32_t index = 0;
  WorkloadKind kind = WorkloadKind::too_few_runs;
  /// These four are of the partition and node type that it uses most.
  std::optional<Variability> variability;
  std::vector<Shift> shifts;
  NetworkSensitivity sensitivity;
  Slope hops;
  /// Node time spent above the median of like runs, over its whole history.
  double excess_node_hours = 0;
  std::vector<Trial> trials;
};

/// Adds what a fitted cohort shows to its workload. Call it for the largest cohort first.
void add_cohort(const RunLog& log, const Cohort& cohort, Workload& workload);

/// Fits sigma to the predicted communication costs of the cohort's latest runs, and subtracts their node
/// counts from `budget_nodes`. Nothing if the budget or the runs are too few.
std::optional<Interval> sigma_from_runs(const RunLog& log, const RunLocations& locations,
                                        const Network& network, const Cohort& cohort,
                                        std::size_t& budget_nodes);

}  // namespace sadvise
