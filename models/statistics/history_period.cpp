#include <algorithm>
#include <numeric>

#include "models/statistics/baseline.hpp"
#include "models/statistics/history.hpp"

namespace sadvise {

std::vector<Workload> History::workloads_between(std::optional<UnixTime> from,
                                                 std::optional<UnixTime> until) const {
  const auto runs_before = [&](UnixTime time) -> RunIndex {
    return std::ranges::lower_bound(log_.runs(), time, {}, &LoggedRun::started_at) - log_.runs().begin();
  };
  const RunIndex first = from ? runs_before(*from) : 0;
  const RunIndex end = std::max<RunIndex>(first, until ? runs_before(*until) : log_.runs().size());
  if (end - first == log_.runs().size()) return workloads_;
  std::vector<RunIndex> runs(end - first);
  std::iota(runs.begin(), runs.end(), first);

  History period;
  period.log_ = log_.excerpt(runs);
  RunLocations locations{.node_types = node_types_};
  for (const RunIndex run : runs) locations.footprints.push_back(breakdowns_[run].footprint);
  CohortGrouping grouping = group_runs(period.log_, locations);
  BaselineFitter fitter(period.log_);
  for (Cohort& cohort : grouping.cohorts) {
    for (RunOutcome& outcome : cohort.outcomes)
      outcome.hardware_effect = breakdowns_[first + outcome.run].hardware_effect;
    // As in a whole fit, the second round refines the slopes.
    fitter.fit(cohort, true);
    fitter.fit(cohort, false);
  }
  period.describe_workloads(locations, std::move(grouping), 0);

  for (Workload& workload : period.workloads_) {
    const auto whole = std::ranges::lower_bound(workloads_, workload.index, {}, &Workload::index);
    if (whole == workloads_.end() || whole->index != workload.index) continue;
    workload.sensitivity.sigma = whole->sensitivity.sigma;
    workload.sensitivity.measured_at = whole->sensitivity.measured_at;
  }
  return std::move(period.workloads_);
}

}  // namespace sadvise
