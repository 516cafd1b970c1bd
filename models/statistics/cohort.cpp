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
/// Runs closer together than this share the state of the file system, and often their input. Chosen by
/// judgement, as most of a working day.
constexpr UnixTime burst_gap_seconds = 6 * 3600;
/// In seconds: the standard deviation of a difference of two times that were cut to whole seconds, which is
/// the square root of 2/12.
constexpr double whole_second_error = 0.41;
/// In log time. Chosen by judgement: no program is taken to repeat more closely than 0.5%.
constexpr double min_noise_scale = 0.005;

bool used_its_limit(const LoggedRun& run) {
  return run.ending == Ending::timed_out ||
         (run.time_limit_seconds > 0 && run.elapsed_seconds >= full_share_of_limit * run.time_limit_seconds);
}

/// Runs on the same nodes in quick succession are not independent, so k of them get a total weight of 1 + ln
/// k. The formula was chosen by judgement, to lie between counting them once and counting them all.
void weigh_bursts(const RunLog& log, Cohort& cohort) {
  std::vector<std::pair<std::uint64_t, std::size_t>> by_nodes;
  for (const RunOutcome& outcome : cohort.outcomes) {
    std::uint64_t digest = 0;
    for (const std::uint32_t node : log.nodes_of(log.runs()[outcome.run])) digest = digest * 1'000'003 + node;
    by_nodes.emplace_back(digest, by_nodes.size());
  }
  std::ranges::sort(by_nodes);
  const auto run_at = [&](std::size_t index) -> const LoggedRun& {
    return log.runs()[cohort.outcomes[by_nodes[index].second].run];
  };
  for (std::size_t begin = 0, end = 1; begin < by_nodes.size(); begin = end++) {
    while (end < by_nodes.size() && by_nodes[end].first == by_nodes[begin].first &&
           run_at(end).started_at - run_at(end - 1).started_at < burst_gap_seconds) {
      ++end;
    }
    const double weight = (1 + std::log(end - begin)) / (end - begin);
    for (std::size_t index = begin; index < end; ++index)
      cohort.outcomes[by_nodes[index].second].weight = weight;
  }
}

double resolution_of(const RunLog& log, const Cohort& cohort) {
  std::vector<double> errors;
  for (const RunOutcome& outcome : cohort.outcomes) {
    const double seconds = log.runs()[outcome.run].elapsed_seconds;
    errors.push_back(seconds == std::floor(seconds) ? whole_second_error / std::max(seconds, 1.0) : 0);
  }
  return std::max(min_noise_scale, median(std::move(errors)));
}

}  // namespace

CohortGrouping group_runs(const RunLog& log, const RunLocations& locations) {
  Numbering<std::string> types;
  std::vector<std::uint32_t> type_of_node;
  for (const std::string& type : locations.node_types) type_of_node.push_back(types.add(type));

  IndexRows workload_of_run;
  for (const LoggedRun& run : log.runs()) {
    if (run.is_timed()) workload_of_run.push(run.workload);
    workload_of_run.end_row();
  }
  const IndexRows runs_of_workload = workload_of_run.transposed(log.workloads().size());

  CohortGrouping grouping{.fills_time_limit = std::vector<bool>(log.workloads().size())};
  IndexCounter types_used(types.size());
  for (std::uint32_t workload = 0; workload < runs_of_workload.rows(); ++workload) {
    const auto runs = runs_of_workload[workload];
    if (runs.size() < min_cohort_runs) continue;
    const auto full =
        std::ranges::count_if(runs, [&](RunIndex run) { return used_its_limit(log.runs()[run]); });
    const bool fills = full >= min_share_of_full_runs * runs.size();
    grouping.fills_time_limit[workload] = fills;

    std::map<std::pair<std::uint32_t, std::vector<std::uint32_t>>, std::vector<RunOutcome>> by_place;
    for (const RunIndex index : runs) {
      const LoggedRun& run = log.runs()[index];
      if (run.ending != Ending::completed || (fills && used_its_limit(run))) continue;
      types_used.clear();
      for (const std::uint32_t node : log.nodes_of(run)) types_used.add({&type_of_node[node], 1});
      std::pair place{run.partition, types_used.seen()};
      std::ranges::sort(place.second);
      by_place[std::move(place)].push_back(
          {.run = index, .log_seconds = run.log_seconds(), .footprint = locations.footprints[index]});
    }
    for (auto& [place, outcomes] : by_place) {
      if (outcomes.size() < min_cohort_runs) continue;
      Cohort cohort{.workload = workload, .partition = place.first, .outcomes = std::move(outcomes)};
      for (const std::uint32_t type : place.second) cohort.node_types.insert(types[type]);
      cohort.min_scale = resolution_of(log, cohort);
      weigh_bursts(log, cohort);
      grouping.cohorts.push_back(std::move(cohort));
    }
  }
  return grouping;
}

}  // namespace sadvise
