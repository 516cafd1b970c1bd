#include "models/statistics/workload.hpp"

#include <algorithm>

#include "models/schedules/evaluator.hpp"
#include "models/statistics/sample.hpp"

namespace sadvise {
namespace {

// The constants below were chosen by judgement.

/// A standard deviation of log time above this is taken to mean different work under one name, unless
/// rounding to whole seconds explains it.
constexpr double max_steady_scale = 0.25;
/// Levels count as different work if each holds this share of the runs, and they lie this far apart in log
/// time.
constexpr double min_share_of_work = 0.1;
constexpr double min_gap_of_work = 0.2;

/// Only the latest runs are used, which bounds the work and follows slow drift.
constexpr std::size_t max_association_runs = 1000;
constexpr std::size_t min_priced_runs = 8;
constexpr std::size_t max_priced_runs = 60;
/// Sigma is about 1 for a program that only communicates. An interval that reaches this far says nothing.
constexpr double max_sigma_from_runs = 10;

std::span<const RunOutcome> latest(std::span<const RunOutcome> outcomes, std::size_t count) {
  return outcomes.last(std::min(count, outcomes.size()));
}

std::span<const RunOutcome> present_epoch(const Cohort& cohort) {
  return std::span(cohort.outcomes).subspan(cohort.epochs.back().begin);
}

template <class Function>
std::vector<double> column(std::span<const RunOutcome> outcomes, Function value_of) {
  std::vector<double> values;
  values.reserve(outcomes.size());
  for (const RunOutcome& outcome : outcomes) values.push_back(value_of(outcome));
  return values;
}

/// The value below which a new one falls with chance `share`: of n values, rank r stands for r / (n + 1).
double quantile(const std::vector<double>& sorted, double share) {
  const double position = std::clamp(share * (sorted.size() + 1) - 1, 0.0, sorted.size() - 1.0);
  const auto below = static_cast<std::size_t>(position);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], position - below);
}

double deviation_of(const std::vector<double>& values) {
  return mean(values).uncertainty * std::sqrt(values.size());
}

bool is_diffuse(const Cohort& cohort, const Levels& baseline) {
  return baseline.scale > std::max(max_steady_scale, 1.5 * cohort.min_scale);
}

bool is_mixed(const Cohort& cohort) {
  const Levels& baseline = cohort.epochs.back().baseline;
  std::vector<TimeLevel> common = baseline.levels;
  std::erase_if(common, [](const TimeLevel& level) { return level.share < min_share_of_work; });
  return is_diffuse(cohort, baseline) ||
         (!common.empty() && common.back().center - common.front().center >= min_gap_of_work);
}

Variability variability_of(const RunLog& log, std::span<const RunOutcome> outcomes) {
  auto seconds = column(outcomes, [](const RunOutcome& outcome) { return std::exp(outcome.log_seconds); });
  std::ranges::sort(seconds);
  const auto variance = [&](auto value_of) { return std::pow(deviation_of(column(outcomes, value_of)), 2); };
  const double total = variance([](const RunOutcome& outcome) { return outcome.log_seconds; });
  const double without_hardware =
      variance([](const RunOutcome& each) { return each.log_seconds - each.hardware_effect; });
  const double without_both = variance([](const RunOutcome& outcome) { return outcome.adjusted(); });
  const auto share = [&](double part) { return total > 1e-12 ? std::clamp(part / total, 0.0, 1.0) : 0; };
  const auto elapsed =
      column(outcomes, [&](const RunOutcome& each) { return log.runs()[each.run].elapsed_seconds; });
  return {.runs = outcomes.size(),
          .mean_seconds = mean(elapsed).value,
          .median_seconds = median(elapsed),
          .coefficient_of_variation = deviation_of(seconds) / mean(seconds).value,
          .p95_over_median = quantile(seconds, 0.95) / quantile(seconds, 0.5),
          .max_over_min = seconds.back() / seconds.front(),
          .hardware_share = share(total - without_hardware),
          .network_share = share(without_hardware - without_both)};
}

NetworkSensitivity associations_of(const Cohort& cohort) {
  const auto outcomes = latest(cohort.outcomes, max_association_runs);
  if (outcomes.back().footprint.leaf_switches == 0) return {};
  const auto excess = column(outcomes, [&](const RunOutcome& outcome) {
    return outcome.log_seconds - outcome.hardware_effect -
           cohort.baseline(outcome).nearest(outcome.adjusted());
  });
  const auto with = [&](auto Footprint::*trait) {
    return associate(column(outcomes, [&](const RunOutcome& outcome) { return outcome.footprint.*trait; }),
                     excess);
  };
  return {with(&Footprint::leaf_switches), with(&Footprint::hops), with(&Footprint::sharing)};
}

}  // namespace

bool MeasuredSensitivity::is_of(const WorkloadKey& key) const {
  if (key.nodes != nodes || key.tag != tag || key.user != user) return false;
  return !tag.empty() || (key.program.empty() ? key.covers(program) : key.program == program);
}

void add_cohort(const RunLog& log, const Cohort& cohort, Workload& workload) {
  const double nodes = log.workloads()[cohort.workload].nodes;
  for (const RunOutcome& outcome : cohort.outcomes) {
    if (is_diffuse(cohort, cohort.baseline(outcome))) continue;
    const LoggedRun& run = log.runs()[outcome.run];
    const double excess =
        run.elapsed_seconds - std::exp(cohort.baseline(outcome).nearest(outcome.adjusted()));
    workload.excess_node_hours += nodes * std::max(0.0, excess) / 3600;
  }
  if (workload.variability) return;

  if (workload.kind == WorkloadKind::too_few_runs) {
    workload.kind = is_mixed(cohort) ? WorkloadKind::mixed : WorkloadKind::steady;
  }
  workload.variability = variability_of(log, present_epoch(cohort));
  workload.sensitivity = associations_of(cohort);
  workload.hops = cohort.hops;
  for (std::size_t index = 1; index < cohort.epochs.size(); ++index) {
    const Epoch& epoch = cohort.epochs[index];
    workload.shifts.push_back({log.runs()[cohort.outcomes[epoch.begin].run].started_at,
                               std::exp(epoch.baseline.mean - cohort.epochs[index - 1].baseline.mean)});
  }
}

std::optional<Interval> sigma_from_runs(const RunLog& log, const RunLocations& locations,
                                        const Network& network, const Cohort& cohort,
                                        std::size_t& budget_nodes) {
  const auto outcomes = latest(cohort.outcomes, max_priced_runs);
  const std::size_t node_count = log.workloads()[cohort.workload].nodes;
  if (node_count < 2 || outcomes.size() * node_count > budget_nodes) return std::nullopt;
  budget_nodes -= outcomes.size() * node_count;

  std::vector<double> costs;
  std::vector<double> times;
  for (const RunOutcome& outcome : outcomes) {
    Placement placement;
    for (const std::uint32_t node : log.nodes_of(log.runs()[outcome.run])) {
      if (const auto id = locations.node_ids[node]) placement.node_of_rank.push_back(*id);
    }
    std::ranges::sort(placement.node_of_rank);
    Route route;
    const auto joined = [&](NodeId id) { return network.append_route(placement.node_of_rank[0], id, route); };
    if (placement.ranks() < node_count || outcome.hardware_effect > 0) continue;
    if (!std::ranges::all_of(placement.node_of_rank, joined)) continue;
    costs.push_back(predict_seconds(network, placement, PatternTraffic{}).value);
    times.push_back(std::exp(outcome.log_seconds - cohort.baseline(outcome).nearest(outcome.adjusted())));
  }
  if (costs.size() < min_priced_runs) return std::nullopt;
  const double median_cost = median(costs);
  for (double& cost : costs) cost /= median_cost;
  const auto sigma = fit_sigma(costs, times);
  return sigma && std::max(-sigma->low, sigma->high) <= max_sigma_from_runs ? sigma : std::nullopt;
}

}  // namespace sadvise
