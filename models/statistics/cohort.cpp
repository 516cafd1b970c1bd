#include "models/statistics/cohort.hpp"

#include <algorithm>
#include <map>

#include "models/statistics/sample.hpp"

namespace sadvise {
namespace {

/// A workload is taken to run until its time limit if 60% of its runs use 90% of it. Chosen by judgement: a
/// program that saves its state stops a little early, and some of its runs finish the work.
constexpr double full_share_of_limit = 0.9;
constexpr double min_share_of_full_runs = 0.6;
/// In seconds: the standard deviation of a difference of two times that were cut to whole seconds, which is
/// the square root of 2/12.
constexpr double whole_second_error = 0.41;
/// In log time. Chosen by judgement: no program is taken to repeat more closely than 0.5%.
constexpr double min_noise_scale = 0.005;

bool used_its_limit(const LoggedRun& run) {
  return run.ending == Ending::timed_out ||
         (run.time_limit_seconds > 0 && run.elapsed_seconds >= full_share_of_limit * run.time_limit_seconds);
}

double resolution_of(const RunLog& log, const Cohort& cohort) {
  std::vector<double> errors;
  for (const RunOutcome& outcome : cohort.outcomes)
    errors.push_back(resolution_at(log.runs()[outcome.run].elapsed_seconds));
  return median(std::move(errors));
}

/// A partition and a set of node types.
using Place = std::pair<std::uint32_t, std::vector<std::uint32_t>>;

class Grouper {
 public:
  Grouper(const RunLog& log, const RunLocations& locations) : log_(log), locations_(locations) {
    Numbering<std::string> types;
    for (const std::string& type : locations.node_types) type_of_node_.push_back(types.add(type));
    types_used_ = IndexCounter(types.size());
    grouping_.fills_time_limit.resize(log.workloads().size());
  }

  void add(std::uint32_t workload, std::span<const RunIndex> runs) {
    const auto full =
        std::ranges::count_if(runs, [&](RunIndex run) { return used_its_limit(log_.runs()[run]); });
    const bool fills = full >= min_share_of_full_runs * runs.size();
    grouping_.fills_time_limit[workload] = fills && runs.size() >= min_cohort_runs;

    std::map<Place, std::vector<RunIndex>> by_place;
    for (const RunIndex index : runs) {
      const LoggedRun& run = log_.runs()[index];
      // A program that stops itself just before its limit tells nothing about its speed.
      if (fills && run.ending == Ending::completed && used_its_limit(run)) continue;
      by_place[place_of(run)].push_back(index);
    }
    for (const auto& [place, like_runs] : by_place) {
      if (like_runs.size() < 2) continue;
      for (const RunIndex run : like_runs) grouping_.like_runs.push(run);
      grouping_.like_runs.end_row();
      add_cohort(workload, like_runs);
    }
  }

  CohortGrouping take() { return std::move(grouping_); }

 private:
  Place place_of(const LoggedRun& run) {
    types_used_.clear();
    for (const std::uint32_t node : log_.nodes_of(run)) types_used_.add({&type_of_node_[node], 1});
    Place place{run.partition, types_used_.seen()};
    std::ranges::sort(place.second);
    return place;
  }

  void add_cohort(std::uint32_t workload, const std::vector<RunIndex>& runs) {
    Cohort cohort{.workload = workload};
    cohort.outcomes.reserve(runs.size());
    for (const RunIndex index : runs) {
      const LoggedRun& run = log_.runs()[index];
      if (run.ending != Ending::completed) continue;
      cohort.outcomes.push_back(
          {.run = index, .log_seconds = run.log_seconds(), .footprint = locations_.footprints[index]});
    }
    if (cohort.outcomes.size() < min_cohort_runs) return;
    cohort.min_scale = resolution_of(log_, cohort);
    grouping_.cohorts.push_back(std::move(cohort));
  }

  const RunLog& log_;
  const RunLocations& locations_;
  std::vector<std::uint32_t> type_of_node_;
  IndexCounter types_used_{0};
  CohortGrouping grouping_;
};

}  // namespace

double resolution_at(double seconds) {
  const bool is_whole = seconds == std::floor(seconds);
  return std::max(min_noise_scale, is_whole ? whole_second_error / std::max(seconds, 1.0) : 0);
}

CohortGrouping group_runs(const RunLog& log, const RunLocations& locations) {
  IndexRows workload_of_run;
  for (const LoggedRun& run : log.runs()) {
    if (run.is_timed()) workload_of_run.push(run.workload);
    workload_of_run.end_row();
  }
  const IndexRows runs_of_workload = workload_of_run.transposed(log.workloads().size());

  Grouper grouper(log, locations);
  for (std::uint32_t workload = 0; workload < runs_of_workload.rows(); ++workload) {
    if (runs_of_workload[workload].size() >= 2) grouper.add(workload, runs_of_workload[workload]);
  }
  return grouper.take();
}

}  // namespace sadvise
