#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "models/network/graph/cluster.hpp"
#include "models/statistics/footprint.hpp"
#include "models/statistics/interval.hpp"

namespace sadvise {

struct CohortGrouping;

/// A period in which a node or a switch made its runs slower.
struct SlowPeriod {
  /// The start of its first slow run, and of the run before that if there was one: it went bad in between.
  UnixTime first_slow_at = 0;
  std::optional<UnixTime> last_good_at;
  /// The start of the first good run after it, or the time of a reset. Nothing while it lasts.
  std::optional<UnixTime> cleared_at;
  Interval slowdown;
  /// The probability that this part is the cause, and not one of `alternatives`, which were in mostly the
  /// same runs.
  double probability = 1;
  std::vector<std::string> alternatives;
  /// Its comparable runs, and those of them that timed out. These make `slowdown` a lower bound.
  std::size_t runs = 0;
  std::size_t timeouts = 0;
  /// It makes the part a suspect: the part is very probably the cause, and more than one user's runs say so.
  bool is_confirmed = false;
};

/// A period in which more of a part's runs failed than their workloads' own rates explain. The members are as
/// in SlowPeriod.
struct FailingPeriod {
  UnixTime first_failed_at = 0;
  std::optional<UnixTime> last_good_at;
  std::optional<UnixTime> cleared_at;
  std::size_t runs = 0;
  std::size_t failures = 0;
  /// How many of those runs would have failed on other nodes.
  double expected_failures = 0;
  double probability = 1;
  std::vector<std::string> alternatives;
  bool is_confirmed = false;
};

/// What the runs say about a node or a switch as it is now: since its last slow period began or ended, or
/// since its reset.
struct Health {
  std::string name;
  /// `suspect` if it is in a confirmed period now. `healthy` if its runs rule out a slowdown of 10%.
  Verdict verdict = Verdict::unknown;
  /// Its runs look slow or fail, but that is not confirmed. The verdict is then `unknown`, and no other
  /// evidence should turn it into `healthy`.
  bool is_in_doubt = false;
  /// The number of runs that the estimates are from.
  std::size_t runs = 0;
  /// Run time on it over run time on its peers; 1 is none. Nothing if no run can be compared.
  std::optional<Interval> slowdown;
  /// The standard deviation that it adds to a run, as a share of the run time.
  std::optional<Interval> spread;
  /// In order of time.
  std::vector<SlowPeriod> slow_periods;
  std::vector<FailingPeriod> failing_periods;
  /// For placement: the expected factor on run time, and its standard deviation, which includes the
  /// uncertainty about which part is the cause. Exactly 1 and 0 unless it is in a period now, so that
  /// noise does not affect placement. A failed run is taken to be run again.
  Estimate expected{1, 0};
  /// It fails jobs now, or slows even those that use no network.
  bool harms_one_node_jobs = false;

  /// The mean plus one standard deviation: of two nodes that are as slow on average, the erratic one is
  /// worse.
  double cost() const { return expected.value + expected.uncertainty; }
};

struct Attribution {
  /// By the log's node index, and by SwitchId.
  std::vector<Health> nodes;
  std::vector<Health> switches;
};

/// By the name of a node or a switch, the time of its repair. Its earlier runs count as another part's.
using Resets = std::map<std::string, UnixTime>;

/// Fits the cohorts' baselines and the hardware's faults in turn, and leaves both in the cohorts.
///
/// `is_new` is empty, or else tells by run whether no earlier fit has had it. Only such runs then enter the
/// figures of the parts without a fault, so that those can be pooled with the earlier fit's.
Attribution attribute(const RunLog& log, const RunLocations& locations, const Cluster* cluster,
                      const Resets& resets, CohortGrouping& grouping, const std::vector<bool>& is_new);

}  // namespace sadvise
