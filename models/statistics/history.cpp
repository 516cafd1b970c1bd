#include "models/statistics/history.hpp"

#include <algorithm>
#include <map>

namespace sadvise {
namespace {

/// Predicting a run's communication time costs far more than the rest of the fit. So it is done for the
/// largest workloads first, until the runs' node counts add up to this. Chosen by judgement.
constexpr std::size_t priced_nodes_budget = 100'000;
/// A node that is not a suspect is still avoided from this expected factor on. Chosen by judgement: above the
/// 1.05 of a suspect, since it may not be the cause.
constexpr double min_slowdown_to_avoid = 1.08;

std::vector<Breakdown> break_down(const RunLocations& locations, const std::vector<Cohort>& cohorts) {
  std::vector<Breakdown> breakdowns;
  breakdowns.reserve(locations.footprints.size());
  for (const Footprint& footprint : locations.footprints) breakdowns.push_back({.footprint = footprint});
  std::uint32_t epochs = 0;
  for (const Cohort& cohort : cohorts) {
    for (const RunOutcome& outcome : cohort.outcomes) {
      breakdowns[outcome.run] = {epochs + outcome.epoch, outcome.hardware_effect, outcome.network_effect,
                                 static_cast<float>(cohort.baseline(outcome).scale), outcome.footprint};
    }
    epochs += cohort.epochs.size();
  }
  return breakdowns;
}

/// Runs that timed out count with the time that they had reached, so that the worst harm is not overlooked.
std::map<std::uint32_t, std::vector<TrialRun>> runs_on_trial(const RunLog& log,
                                                             const std::vector<Breakdown>& breakdowns) {
  std::map<std::uint32_t, std::vector<TrialRun>> by_workload;
  for (const LoggedRun& run : log.runs()) {
    if (!log.changes_of(run).empty()) by_workload.try_emplace(run.workload);
  }
  for (RunIndex index = 0; index < log.runs().size(); ++index) {
    const LoggedRun& run = log.runs()[index];
    const auto entry = by_workload.find(run.workload);
    if (entry == by_workload.end() || !run.is_timed()) continue;
    entry->second.push_back({run.log_seconds() - breakdowns[index].hardware_effect, &log.changes_of(run)});
  }
  return by_workload;
}

/// By workload, the share of time in MPI of its latest profiled run. Where communication and computing do not
/// overlap, that share is sigma.
std::map<std::uint32_t, Interval> latest_shares(const RunLog& log,
                                                const std::map<std::int64_t, Interval>& shares_by_run) {
  std::map<std::uint32_t, Interval> shares;
  for (const LoggedRun& run : log.runs()) {
    const auto share = shares_by_run.find(run.id);
    if (share != shares_by_run.end() && run.ending == Ending::completed) shares[run.workload] = share->second;
  }
  return shares;
}

}  // namespace

History fit_history(RunLog log, const HistoryOptions& options) {
  History history;
  history.log_ = std::move(log);
  history.log_.sort_and_merge_workloads();
  history.network_ = options.network;
  RunLocations locations = locate_runs(history.log_, options.network.get());
  CohortGrouping grouping = group_runs(history.log_, locations);
  history.health_ = attribute(history.log_, locations, options.network ? &options.network->cluster : nullptr,
                              options.resets, grouping.cohorts);
  history.breakdowns_ = break_down(locations, grouping.cohorts);
  history.describe_workloads(locations, std::move(grouping), options);
  history.node_types_ = std::move(locations.node_types);
  return history;
}

void mark_slow_nodes(const History& history, Cluster& cluster) {
  for (const Health& health : history.nodes()) {
    const auto id = cluster.find_node(health.name);
    if (!id || (health.verdict != Verdict::suspect && health.expected.value < min_slowdown_to_avoid))
      continue;
    Node& node = cluster.node(*id);
    node.verdict = Verdict::suspect;
    node.harms_one_node_jobs = node.harms_one_node_jobs || health.harms_one_node_jobs;
    if (node.slowdown && node.slowdown->value >= health.cost()) continue;
    const Interval seen = health.slowdown.value_or(Interval{});
    node.slowdown = {health.cost(), (seen.high - seen.value) / default_standard_errors};
  }
}

void History::describe_workloads(const RunLocations& locations, CohortGrouping grouping,
                                 const HistoryOptions& options) {
  std::map<std::uint32_t, Workload> by_index;
  for (std::uint32_t index = 0; index < grouping.fills_time_limit.size(); ++index) {
    if (grouping.fills_time_limit[index]) by_index[index].kind = WorkloadKind::fills_time_limit;
  }
  std::ranges::stable_sort(grouping.cohorts, std::greater{}, [&](const Cohort& cohort) {
    return cohort.outcomes.size() * log_.workloads()[cohort.workload].nodes;
  });
  std::size_t budget_nodes = priced_nodes_budget;
  for (const Cohort& cohort : grouping.cohorts) {
    Workload& workload = by_index[cohort.workload];
    add_cohort(log_, cohort, workload);
    if (network_ && workload.forecasts.size() == 1) {
      workload.sensitivity.sigma = sigma_from_runs(log_, locations, *network_, cohort, budget_nodes);
    }
  }
  for (const auto& [index, share] : latest_shares(log_, options.mpi_shares)) {
    std::optional<Interval>& sigma = by_index[index].sensitivity.sigma;
    if (!sigma || share.high - share.low < sigma->high - sigma->low) sigma = share;
  }
  for (const auto& [index, runs] : runs_on_trial(log_, breakdowns_))
    by_index[index].trials = evaluate_changes(runs);
  for (auto& [index, workload] : by_index) {
    workload.index = index;
    workloads_.push_back(std::move(workload));
  }
}

const Health* History::find_node(const std::string& name) const {
  const auto node = log_.node_names().find(name);
  return node ? &health_.nodes[*node] : nullptr;
}

const Workload* History::find_workload(const WorkloadKey& key) const {
  const auto index = log_.find_workload(key);
  if (!index) return nullptr;
  const auto found = std::ranges::lower_bound(workloads_, *index, {}, &Workload::index);
  return found != workloads_.end() && found->index == *index ? &*found : nullptr;
}

bool History::is_withdrawn(const WorkloadKey& key, const std::string& change) const {
  const Workload* workload = find_workload(key);
  return workload != nullptr && std::ranges::any_of(workload->trials, [&](const Trial& trial) {
           return trial.withdrawn && trial.change == change;
         });
}

const RunForecast* History::forecast_for(const Workload& workload, const std::vector<std::string>& nodes,
                                         const std::string& partition) const {
  std::set<std::string> types;
  for (const std::string& name : nodes) {
    if (const auto node = log_.node_names().find(name)) types.insert(node_types_[*node]);
  }
  const RunForecast* latest = nullptr;
  for (const RunForecast& forecast : workload.forecasts) {
    if (!types.empty() && types != forecast.node_types) continue;
    if (!partition.empty() && partition != log_.partitions()[forecast.partition]) continue;
    if (latest == nullptr || forecast.last_run > latest->last_run) latest = &forecast;
  }
  return latest;
}

std::optional<Interval> History::predict_seconds(const WorkloadKey& key,
                                                 const std::vector<std::string>& nodes,
                                                 const std::string& partition) const {
  const Workload* workload = find_workload(key);
  const RunForecast* forecast = workload != nullptr ? forecast_for(*workload, nodes, partition) : nullptr;
  if (forecast == nullptr) return std::nullopt;

  Estimate slowest{1, 0};
  const auto include_part = [&](const Health& part) {
    if (part.expected.value > slowest.value) slowest = part.expected;
  };
  std::vector<NodeId> ids;
  for (const std::string& name : nodes) {
    if (const Health* node = find_node(name)) include_part(*node);
    if (const auto id = network_ ? network_->cluster.find_node(name) : std::nullopt) ids.push_back(*id);
  }
  double center = forecast->log_seconds.value;
  if (!ids.empty()) {
    std::vector<SwitchId> used;
    center += forecast->hops.at(FootprintFinder(*network_).footprint_of(ids, used).hops);
    for (const SwitchId id : used) include_part(health_.switches[id]);
  }
  center += std::log(slowest.value);

  const Interval& baseline = forecast->log_seconds;
  const double hardware_half_width = default_standard_errors * slowest.uncertainty / slowest.value;
  return Interval{center, center - std::hypot(baseline.value - baseline.low, hardware_half_width),
                  center + std::hypot(baseline.high - baseline.value, hardware_half_width)}
      .exponential();
}

}  // namespace sadvise
