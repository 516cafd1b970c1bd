#include "models/statistics/history.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "models/statistics/forecaster.hpp"
#include "models/statistics/health_merging.hpp"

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

/// Withdrawn advice is not given again, so the runs that showed its harm leave a long history's log in time.
void keep_withdrawal(const Trial& withdrawal, std::vector<Trial>& trials) {
  const auto same = std::ranges::find(trials, withdrawal.change, &Trial::change);
  if (same == trials.end()) {
    trials.push_back(withdrawal);
  } else if (same->runs_with < withdrawal.runs_with || same->runs_without < withdrawal.runs_without) {
    *same = withdrawal;
  }
}

/// The earlier findings that count for a log, with the names that their nodes have now.
KeptFindings findings_for(const LogExtent& extent, const HistoryOptions& options) {
  if (!extent.complete_after || !options.earlier) return {};
  KeptFindings earlier = *options.earlier;
  for (Health& node : earlier.nodes) {
    if (const auto id = options.network ? options.network->cluster.find_node(node.name) : std::nullopt)
      node.name = options.network->cluster.nodes()[*id].name;
  }
  return earlier;
}

}  // namespace

RunLocations locate_nodes(const RunLog& log, const HistoryOptions& options) {
  RunLocations locations = locate_nodes(log, options.network.get());
  for (const auto& [name, type] : options.node_types) {
    if (const auto node = log.node_names().find(name)) locations.node_types[*node] = type;
  }
  return locations;
}

History fit_history(RunLog log, const HistoryOptions& options) {
  const LogExtent extent = log.extent();
  const KeptFindings earlier = findings_for(extent, options);
  History history;
  history.log_ = std::move(log);
  for (const Health& node : earlier.nodes) history.log_.add_node(node.name);
  history.log_.sort_and_merge_workloads();
  RunLocations locations = locate_nodes(history.log_, options);
  locate_runs(history.log_, options.network.get(), locations);
  history.judge_runs(std::move(locations), options);
  history.keep_earlier_faults(earlier, options.resets);
  history.judge_advice(options, earlier.withdrawals);
  history.forecaster_ = std::make_shared<Forecaster>();
  history.train_forecaster(runs_to_learn_from(history.log_));

  history.judged_from_ = extent.complete_after ? *extent.complete_after + 1 : extent.first_start;
  // Where a fault's first runs were pruned, those that are left may not show it, and must be judged again.
  const auto is_cut = [&](const Health& part) { return was_faulty_at(part, extent.first_start); };
  const bool has_cut_fault =
      std::ranges::any_of(earlier.nodes, is_cut) || std::ranges::any_of(earlier.switches, is_cut);
  if (extent.complete_after && options.earlier && earlier.judged_until >= *extent.complete_after &&
      !has_cut_fault)
    history.judged_from_ = std::clamp(earlier.judged_from, extent.first_start, history.judged_from_);
  return history;
}

void History::judge_runs(RunLocations locations, const HistoryOptions& options,
                         const std::vector<bool>& is_new) {
  network_ = options.network;
  CohortGrouping grouping = group_runs(log_, locations);
  health_ =
      attribute(log_, locations, network_ ? &network_->cluster : nullptr, options.resets, grouping, is_new);
  breakdowns_ = break_down(locations, grouping.cohorts);
  describe_workloads(locations, std::move(grouping), is_new.empty() ? priced_nodes_budget : 0);
  node_types_ = std::move(locations.node_types);
}

void History::keep_earlier_faults(const KeptFindings& earlier, const Resets& resets) {
  const auto keep = [&](const Health& part, Health& present) {
    const auto reset = resets.find(part.name);
    add_earlier_health(present, part, log_.extent(),
                       reset != resets.end() ? std::optional(reset->second) : std::nullopt);
  };
  for (const Health& node : earlier.nodes)
    keep(node, health_.nodes[log_.node_names().find(node.name).value()]);
  for (const Health& each : earlier.switches) {
    const auto present = std::ranges::find(health_.switches, each.name, &Health::name);
    if (present != health_.switches.end()) keep(each, *present);
  }
}

KeptFindings History::findings_to_keep() const {
  KeptFindings kept{.judged_from = judged_from_, .judged_until = log_.extent().last_start};
  const auto has_periods = [](const Health& part) {
    return !part.slow_periods.empty() || !part.failing_periods.empty();
  };
  std::ranges::copy_if(health_.nodes, std::back_inserter(kept.nodes), has_periods);
  std::ranges::copy_if(health_.switches, std::back_inserter(kept.switches), has_periods);
  for (const Workload& workload : workloads_) {
    for (const Trial& trial : workload.trials) {
      if (trial.withdrawn) kept.withdrawals.emplace_back(key_of(workload), trial);
    }
  }
  return kept;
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
                                 std::size_t priced_nodes) {
  std::map<std::uint32_t, Workload> by_index;
  for (std::uint32_t index = 0; index < grouping.fills_time_limit.size(); ++index) {
    if (grouping.fills_time_limit[index]) by_index[index].kind = WorkloadKind::fills_time_limit;
  }
  std::ranges::stable_sort(grouping.cohorts, std::greater{}, [&](const Cohort& cohort) {
    return cohort.outcomes.size() * log_.workloads()[cohort.workload].nodes;
  });
  for (const Cohort& cohort : grouping.cohorts) {
    Workload& workload = by_index[cohort.workload];
    const bool is_largest = !workload.variability;
    add_cohort(log_, cohort, workload);
    if (network_ && is_largest) {
      workload.sensitivity.sigma = sigma_from_runs(log_, locations, *network_, cohort, priced_nodes);
    }
  }
  for (auto& [index, workload] : by_index) workloads_.emplace_back(std::move(workload)).index = index;
}

void History::judge_advice(const HistoryOptions& options,
                           std::span<const std::pair<WorkloadKey, Trial>> withdrawals) {
  std::map<std::uint32_t, Workload> by_index;
  for (Workload& workload : std::exchange(workloads_, {})) {
    workload.trials.clear();
    by_index.emplace_hint(by_index.end(), workload.index, std::move(workload));
  }
  for (const auto& [index, share] : latest_shares(log_, options.mpi_shares)) {
    std::optional<Interval>& sigma = by_index[index].sensitivity.sigma;
    if (!sigma || share.high - share.low < sigma->high - sigma->low) sigma = share;
  }
  for (const auto& [index, runs] : runs_on_trial(log_, breakdowns_))
    by_index[index].trials = evaluate_changes(runs);
  for (const auto& [key, withdrawal] : withdrawals) {
    if (const auto index = log_.find_workload(key)) keep_withdrawal(withdrawal, by_index[*index].trials);
  }
  sensitivities_ = options.sensitivities;
  for (auto& [index, workload] : by_index) {
    workload.index = index;
    for (const MeasuredSensitivity& measured : options.sensitivities) {
      if (!measured.is_of(key_of(workload))) continue;
      workload.sensitivity.sigma = measured.sigma;
      workload.sensitivity.measured_at = measured.measured_at;
    }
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

void History::train_forecaster(const std::vector<bool>& runs) {
  std::vector<Slope> hops(log_.workloads().size());
  for (const Workload& workload : workloads_) hops[workload.index] = workload.hops;
  const auto log_seconds_of = [&](RunIndex index) -> std::optional<double> {
    if (!runs[index]) return std::nullopt;
    const LoggedRun& run = log_.runs()[index];
    const Breakdown& parts = breakdowns_[index];
    return run.log_seconds() - parts.hardware_effect - hops[run.workload].at(parts.footprint.hops);
  };
  forecaster_->cover(log_, node_types_);
  forecaster_->replay(log_, log_seconds_of, [](RunIndex, const std::optional<RunForecast>&) {});
}

void History::predict_past_runs(const ForecastListener& tell) const {
  forecast_runs(log_, node_types_, tell);
}

void History::predict_past_runs(const std::vector<bool>& wanted, const ForecastListener& tell) const {
  Forecaster forecaster;
  forecaster.cover(log_, node_types_);
  const std::vector<bool> needed = runs_to_predict_from(log_, forecaster.like_groups(), wanted);
  forecaster.replay(
      log_,
      [&](RunIndex run) {
        return needed[run] ? std::optional(log_.runs()[run].log_seconds()) : std::nullopt;
      },
      [&](RunIndex run, const std::optional<RunForecast>& forecast) {
        if (wanted[run]) tell(run, forecast);
      });
}

std::optional<Interval> History::predict_seconds(const WorkloadKey& key,
                                                 const std::vector<std::string>& nodes,
                                                 const std::string& partition,
                                                 std::optional<double> time_limit_seconds) const {
  if (!forecaster_) return std::nullopt;
  Estimate slowest{1, 0};
  const auto include_part = [&](const Health& part) {
    // What is expected of a failing part includes running the job again.
    const double factor = std::min(part.expected.value, part.slowdown ? part.slowdown->value : 1);
    if (factor > slowest.value) slowest = {factor, part.expected.uncertainty};
  };
  std::vector<NodeId> ids;
  for (const std::string& name : nodes) {
    if (const Health* node = find_node(name)) include_part(*node);
    if (const auto id = network_ ? network_->cluster.find_node(name) : std::nullopt) ids.push_back(*id);
  }
  double hops_effect = 0;
  if (!ids.empty()) {
    std::vector<SwitchId> used;
    const Footprint footprint = FootprintFinder(*network_).footprint_of(ids, used);
    if (const Workload* workload = find_workload(key)) hops_effect = workload->hops.at(footprint.hops);
    for (const SwitchId id : used) include_part(health_.switches[id]);
  }
  const auto forecast = forecaster_->forecast(
      log_,
      {.workload = key, .partition = partition, .nodes = nodes, .time_limit_seconds = time_limit_seconds},
      {hops_effect + std::log(slowest.value), slowest.uncertainty / slowest.value});
  return forecast ? std::optional(forecast->seconds) : std::nullopt;
}

}  // namespace sadvise
