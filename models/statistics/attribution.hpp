#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "models/network/graph/cluster.hpp"
#include "models/statistics/cohort.hpp"
#include "models/statistics/interval.hpp"

namespace sadvise {

/// A time in which a node or a switch made its runs slower.
struct SlowPeriod {
  /// The start of its first slow run, and of the run before that if there was one: it went bad in between.
  UnixTime first_slow_at = 0;
  std::optional<UnixTime> last_good_at;
  /// The start of the first good run after it. Nothing while it lasts.
  std::optional<UnixTime> cleared_at;
  Interval slowdown;
  /// That this part is the cause, and not one of `alternatives`, which were in much the same runs.
  double probability = 1;
  std::vector<std::string> alternatives;
};

/// What the runs say about a node or a switch as it is now: since its last spell began or ended, or its
/// reset.
struct Health {
  std::string name;
  /// `suspect` takes a lasting spell that is very probably its own; `healthy`, that 10% is ruled out.
  Verdict verdict = Verdict::unknown;
  /// The runs behind the figures.
  std::size_t runs = 0;
  /// Run time on it over run time on its peers; 1 is none. Nothing if no run can be compared.
  std::optional<Interval> slowdown;
  /// The standard deviation that it adds to a run, as a share of the run time.
  std::optional<Interval> spread;
  /// In order of time.
  std::vector<SlowPeriod> slow_periods;
  /// For placement: the factor on run time to reckon with, and its standard deviation, which includes the
  /// doubt about who is to blame. Exactly 1 and 0 without a lasting spell, so that noise steers nothing.
  Estimate expected{1, 0};

  /// The mean plus one standard deviation: of two nodes that are as slow on average, the erratic one is
  /// worse.
  double cost() const { return expected.value + expected.uncertainty; }
};

struct Attribution {
  /// By the log's node index, and by SwitchId.
  std::vector<Health> nodes;
  std::vector<Health> switches;
};

/// By node name, the time of its repair. Its earlier runs count as another node's.
using Resets = std::map<std::string, UnixTime>;

/// Fits the cohorts' baselines and the hardware's faults in turn, and leaves both in the cohorts.
Attribution attribute(const RunLog& log, const RunLocations& locations, const Cluster* cluster,
                      const Resets& resets, std::vector<Cohort>& cohorts);

}  // namespace sadvise
