#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/statistics/benefit.hpp"
#include "models/statistics/history.hpp"

// The figures behind the reports. Pointers lead into what was given.

namespace sadvise {

/// The workloads with a variability, the costliest in excess node hours first.
std::vector<const Workload*> rank_by_variability(std::span<const Workload> workloads);

struct Regression {
  const Workload* workload = nullptr;
  const Trial* trial = nullptr;
};

/// The advice that was withdrawn, the most harmful first.
std::vector<Regression> find_regressions(const History& history);

struct PredictedRun {
  Interval predicted_seconds;
  double elapsed_seconds = 0;
};

/// The median error of the predictions and that of the median of the last five like runs, on the same runs.
struct BaselineComparison {
  std::size_t runs = 0;
  double error = 0;
  double baseline_error = 0;
};

/// Predictions against the completed runs that followed them.
struct Accuracy {
  std::size_t runs = 0;
  std::size_t predicted_runs = 0;
  /// Those whose prediction was recorded at their start. The others' is from History::predict_past_runs.
  std::size_t recorded_runs = 0;
  /// The share that fell within their interval. This and the rest mean nothing without a predicted run.
  double coverage = 0;
  /// Medians, as shares of the predicted time. A positive bias means that runs took longer.
  double error = 0;
  double bias = 0;
  double interval_width = 0;
  /// Nothing if no predicted run had like runs before it.
  std::optional<BaselineComparison> baseline;
  /// In order of start.
  std::vector<PredictedRun> predictions;
};

/// Of the recorded predictions alone, and without the baseline. It takes far less time than measure_accuracy.
Accuracy recorded_accuracy(const History& history);

Accuracy measure_accuracy(const History& history, const Selection& selection = {});

enum class Cause { within_noise, hardware, network, job_itself, unknown };
constexpr auto names_of(Cause) {
  return std::array{"within_noise", "hardware", "network", "job_itself", "unknown"};
}

/// Why one run took longer, or less long, than another. The three factors multiply to `ratio`.
struct Comparison {
  double ratio = 1;
  double hardware_factor = 1;
  double network_factor = 1;
  /// The rest, with the range that noise alone would give it.
  Interval own_factor;
  /// The largest factor. `unknown` if either run is unfinished or has too few comparable runs.
  Cause cause = Cause::unknown;
  bool same_workload = false;
  /// The nodes that were in a slow period at the time: for the run, then for the other.
  std::vector<std::string> slow_nodes;
  std::vector<std::string> other_slow_nodes;
  Footprint footprint;
  Footprint other_footprint;
};

/// By RunRecord::id. One that is not in the history is an Error.
Comparison compare_runs(const History& history, std::int64_t id, std::int64_t other_id);

}  // namespace sadvise
