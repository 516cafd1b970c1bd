#pragma once

#include <optional>
#include <set>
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
};

/// What the next run of a cohort will take on healthy hardware.
struct RunForecast {
  std::uint32_t partition = 0;
  std::set<std::string> node_types;
  RunIndex last_run = 0;
  Interval log_seconds;
  Slope hops;
};

struct Workload {
  /// Into the log's workloads.
  std::uint32_t index = 0;
  WorkloadKind kind = WorkloadKind::too_few_runs;
  /// These three are of the partition and node type that it uses most.
  std::optional<Variability> variability;
  std::vector<Shift> shifts;
  NetworkSensitivity sensitivity;
  /// Node time spent above the median of like runs, over its whole history.
  double excess_node_hours = 0;
  std::vector<Trial> trials;
  std::vector<RunForecast> forecasts;
};

/// Adds what a fitted cohort shows to its workload. Call it for the largest cohort first.
void add_cohort(const RunLog& log, const Cohort& cohort, Workload& workload);

/// Fits sigma to the predicted communication costs of the cohort's latest runs, and subtracts their node
/// counts from `budget_nodes`. Nothing if the budget or the runs are too few.
std::optional<Interval> sigma_from_runs(const RunLog& log, const RunLocations& locations,
                                        const Network& network, const Cohort& cohort,
                                        std::size_t& budget_nodes);

}  // namespace sadvise
