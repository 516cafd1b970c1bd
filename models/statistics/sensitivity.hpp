#pragma once

#include <optional>
#include <span>
#include <vector>

#include "models/statistics/interval.hpp"

// How sensitive a program is to the network, after Evans, Hood and Gropp (2003) and the PACE and PARSE tools
// of Evans and Hood (2006). The names of the coefficients are theirs; the formulas for them, for sigma and
// for the goal are ours.

namespace sadvise {

/// How a workload's run time moves with one trait of its placement. It shows association, not cause.
struct Association {
  /// Spearman's.
  double correlation = 0;
  /// Two-sided, from the normal limit of shuffling the runs.
  double p_value = 1;
};

/// Nothing if either series is constant.
std::optional<Association> associate(std::span<const double> trait, std::span<const double> seconds);

/// Sigma in T / T0 = 1 + sigma (g - 1), by least squares over runs whose communication was slowed by the
/// factors g. Without overlap it is the share of a quiet run that is spent communicating. Nothing if g hardly
/// varies.
std::optional<Interval> fit_sigma(std::span<const double> network_slowdowns, std::span<const double> seconds);

/// The largest g that keeps a run within `tolerated_slowdown` (0.05 is 5%). Nothing if sigma may well be 0.
std::optional<double> network_goal(const Interval& sigma, double tolerated_slowdown);

/// How long an emulated job must compute in each cycle to communicate for the share `load` of its time.
double compute_seconds_for_load(double communication_seconds, double load);

/// Runs of a program beside emulated jobs.
struct LoadedRuns {
  /// g: the time of a fixed exchange on the program's nodes under this load, over its time on a quiet
  /// network.
  double network_slowdown = 1;
  std::vector<double> seconds;
};

/// Against the quiet runs, with bootstrap intervals.
struct LoadResponse {
  double network_slowdown = 1;
  double coefficient_of_variation = 0;
  Interval coefficient_of_mean;
  Interval relative_variation;
  /// The product of the two. It misses a steady slowdown, so it is never shown alone.
  Interval factor;
};

struct SensitivityExperiment {
  double quiet_mean_seconds = 0;
  double quiet_coefficient_of_variation = 0;
  std::vector<LoadResponse> responses;
  /// Nothing if no load slowed the network.
  std::optional<Interval> sigma;
};

/// Fewer than two runs at a level, or a time that is not positive, is an Error.
SensitivityExperiment analyse_experiment(const std::vector<double>& quiet_seconds,
                                         const std::vector<LoadedRuns>& loads);

}  // namespace sadvise
