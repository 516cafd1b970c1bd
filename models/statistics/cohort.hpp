#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "models/statistics/footprint.hpp"
#include "models/statistics/levels.hpp"
#include "models/statistics/run_log.hpp"

namespace sadvise {

/// The fewest completed runs that give a baseline. Chosen by judgement: fewer say too little about the
/// spread.
inline constexpr std::size_t min_cohort_runs = 5;

/// One completed run of a cohort. Times and effects are natural logarithms, so they add.
struct RunOutcome {
  RunIndex run = 0;
  std::uint32_t epoch = 0;
  double log_seconds = 0;
  Footprint footprint;
  /// What its slowest node or switch is taken to have added.
  float hardware_effect = 0;
  /// What its hops and its link sharing added, against the cohort's average.
  float network_effect = 0;
  /// It is one of some slow runs that coincide with one node too well for chance.
  bool is_set_aside = false;

  double adjusted() const { return log_seconds - hardware_effect - network_effect; }
};

/// A stretch of time in which the work stayed the same.
struct Epoch {
  /// Indexes into the cohort's outcomes.
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t fitted_runs = 0;
  Levels baseline;
};

/// A linear effect on log run time.
struct Slope {
  double per_unit = 0;
  double average = 0;

  /// A line fitted to usual placements says nothing of extreme ones, so it ends at a factor of e^1.5 = 4.5.
  double at(double value) const { return std::clamp(per_unit * (value - average), -1.5, 1.5); }
};

/// The runs that may be compared: one workload, in one partition, on one set of node types.
struct Cohort {
  std::uint32_t workload = 0;
  /// In order of start.
  std::vector<RunOutcome> outcomes;
  /// The noise that the clock's resolution alone causes.
  double min_scale = 0;

  std::vector<Epoch> epochs;
  Slope hops;
  Slope sharing;

  const Levels& baseline(const RunOutcome& outcome) const { return epochs[outcome.epoch].baseline; }
};

struct CohortGrouping {
  std::vector<Cohort> cohorts;
  /// Groups of runs as in a cohort and in order of start, but from two runs on, and with those that timed
  /// out.
  IndexRows like_runs;
  /// By workload: it stops when its time is up, so its run time says nothing about its speed.
  std::vector<bool> fills_time_limit;
};

/// The noise, in log time, that rounding to whole seconds causes in a run of that length.
double resolution_at(double seconds);

/// The log must be in order of start. Epochs and slopes are left to BaselineFitter.
CohortGrouping group_runs(const RunLog& log, const RunLocations& locations);

}  // namespace sadvise
