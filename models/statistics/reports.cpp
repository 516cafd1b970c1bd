#include "models/statistics/reports.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "models/statistics/sample.hpp"

namespace sadvise {
namespace {

double median_size(std::vector<double> errors) {
  for (double& error : errors) error = std::abs(error);
  return median(std::move(errors));
}

void add_prediction(const LoggedRun& run, const Interval& predicted, Accuracy& accuracy) {
  accuracy.coverage += predicted.contains(run.elapsed_seconds) ? 1 : 0;
  accuracy.predictions.push_back({predicted, std::exp(run.log_seconds())});
}

/// Until now, `coverage` is a count.
void summarise(Accuracy& accuracy) {
  std::vector<double> errors;
  std::vector<double> widths;
  for (const auto& [predicted, seconds] : accuracy.predictions) {
    errors.push_back(seconds / predicted.value - 1);
    widths.push_back((predicted.high - predicted.low) / predicted.value);
  }
  accuracy.predicted_runs = errors.size();
  if (errors.empty()) return;
  accuracy.coverage /= errors.size();
  accuracy.bias = median(errors);
  accuracy.error = median_size(std::move(errors));
  accuracy.interval_width = median(std::move(widths));
}

RunIndex find_run(const RunLog& log, std::int64_t id) {
  const auto found = std::ranges::find(log.runs(), id, &LoggedRun::id);
  if (found == log.runs().end()) {
    throw Error(fmt::format("cannot compare run {}: the history does not hold it yet", id), Fault::not_found);
  }
  return found - log.runs().begin();
}

std::vector<std::string> slow_nodes_of(const History& history, const LoggedRun& run) {
  const auto covers = [&](const SlowPeriod& period) {
    return Selection{period.first_slow_at, period.cleared_at}.contains(run.started_at);
  };
  std::vector<std::string> names;
  for (const std::uint32_t node : history.log().nodes_of(run)) {
    const Health& health = history.nodes()[node];
    if (std::ranges::any_of(health.slow_periods, covers)) names.push_back(health.name);
  }
  return names;
}

}  // namespace

std::vector<const Workload*> rank_by_variability(std::span<const Workload> workloads) {
  std::vector<const Workload*> ranked;
  for (const Workload& workload : workloads) {
    if (workload.variability) ranked.push_back(&workload);
  }
  std::ranges::stable_sort(ranked, std::greater{}, &Workload::excess_node_hours);
  return ranked;
}

std::vector<Regression> find_regressions(const History& history) {
  std::vector<Regression> regressions;
  for (const Workload& workload : history.workloads()) {
    for (const Trial& trial : workload.trials) {
      if (trial.withdrawn) regressions.push_back({&workload, &trial});
    }
  }
  std::ranges::stable_sort(regressions, std::greater{},
                           [](const Regression& each) { return each.trial->ratio->value; });
  return regressions;
}

Accuracy recorded_accuracy(const History& history) {
  Accuracy accuracy;
  for (const LoggedRun& run : history.log().runs()) {
    if (run.ending != Ending::completed) continue;
    ++accuracy.runs;
    if (run.predicted_seconds && run.predicted_seconds->value > 0)
      add_prediction(run, *run.predicted_seconds, accuracy);
  }
  summarise(accuracy);
  accuracy.recorded_runs = accuracy.predicted_runs;
  return accuracy;
}

Accuracy measure_accuracy(const History& history, const Selection& selection) {
  Accuracy accuracy;
  std::vector<double> errors;
  std::vector<double> baseline_errors;
  history.predict_past_runs([&](RunIndex index, const std::optional<RunForecast>& forecast) {
    const LoggedRun& run = history.log().runs()[index];
    if (run.ending != Ending::completed || !selection.admits(history.log(), run)) return;
    ++accuracy.runs;
    const bool is_recorded = run.predicted_seconds && run.predicted_seconds->value > 0;
    if (!is_recorded && !forecast) return;
    const Interval& predicted = is_recorded ? *run.predicted_seconds : forecast->seconds;
    const double seconds = std::exp(run.log_seconds());
    accuracy.recorded_runs += is_recorded ? 1 : 0;
    add_prediction(run, predicted, accuracy);
    if (!forecast || !forecast->baseline_seconds) return;
    errors.push_back(seconds / predicted.value - 1);
    baseline_errors.push_back(seconds / *forecast->baseline_seconds - 1);
  });
  summarise(accuracy);
  if (!errors.empty()) accuracy.baseline = {errors.size(), median_size(errors), median_size(baseline_errors)};
  return accuracy;
}

Comparison compare_runs(const History& history, std::int64_t id, std::int64_t other_id) {
  const RunIndex index = find_run(history.log(), id);
  const RunIndex other_index = find_run(history.log(), other_id);
  const LoggedRun& run = history.log().runs()[index];
  const LoggedRun& other = history.log().runs()[other_index];
  const Breakdown& parts = history.breakdowns()[index];
  const Breakdown& other_parts = history.breakdowns()[other_index];

  const double total = run.log_seconds() - other.log_seconds();
  const double hardware = parts.hardware_effect - other_parts.hardware_effect;
  const double network = parts.network_effect - other_parts.network_effect;
  const double own = total - hardware - network;
  const double noise = default_standard_errors * std::hypot(parts.noise, other_parts.noise);
  Comparison comparison{.ratio = std::exp(total),
                        .hardware_factor = std::exp(hardware),
                        .network_factor = std::exp(network),
                        .own_factor = Interval::around(own, noise).exponential(),
                        .same_workload = run.workload == other.workload,
                        .slow_nodes = slow_nodes_of(history, run),
                        .other_slow_nodes = slow_nodes_of(history, other),
                        .footprint = parts.footprint,
                        .other_footprint = other_parts.footprint};
  if (!parts.epoch || !other_parts.epoch) return comparison;

  const double sign = total < 0 ? -1 : 1;
  if (std::abs(total) <= noise) {
    comparison.cause = Cause::within_noise;
  } else if (sign * own >= std::max(sign * hardware, sign * network)) {
    comparison.cause = Cause::job_itself;
  } else {
    comparison.cause = sign * hardware >= sign * network ? Cause::hardware : Cause::network;
  }
  return comparison;
}

}  // namespace sadvise
