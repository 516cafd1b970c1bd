#include "models/statistics/reports.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "models/statistics/sample.hpp"

namespace sadvise {
namespace {

template <class Predict>
Accuracy accuracy_of(const RunLog& log, const Selection& selection, Predict predict) {
  Accuracy accuracy;
  std::vector<double> errors;
  std::vector<double> widths;
  double covered = 0;
  for (const LoggedRun& run : log.runs()) {
    if (run.ending != Ending::completed || !selection.admits(log, run)) continue;
    ++accuracy.runs;
    const std::optional<Interval> predicted = predict(run);
    if (!predicted || predicted->value <= 0) continue;
    accuracy.predictions.push_back({*predicted, std::exp(run.log_seconds())});
    covered += predicted->contains(std::exp(run.log_seconds()));
    errors.push_back(run.elapsed_seconds / predicted->value - 1);
    widths.push_back((predicted->high - predicted->low) / predicted->value);
  }
  if (errors.empty()) return accuracy;
  accuracy.predicted_runs = errors.size();
  accuracy.coverage = covered / errors.size();
  accuracy.bias = median(errors);
  for (double& error : errors) error = std::abs(error);
  accuracy.error = median(std::move(errors));
  accuracy.interval_width = median(std::move(widths));
  return accuracy;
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

std::vector<const Workload*> rank_by_variability(const History& history) {
  std::vector<const Workload*> ranked;
  for (const Workload& workload : history.workloads()) {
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

Accuracy recorded_accuracy(const History& history, const Selection& selection) {
  return accuracy_of(history.log(), selection, [](const LoggedRun& run) { return run.predicted_seconds; });
}

Accuracy backtest_accuracy(const History& history, const HistoryOptions& options, Selection selection) {
  const RunLog& log = history.log();
  std::vector<UnixTime> starts;
  for (const LoggedRun& run : log.runs()) {
    if (selection.admits(log, run)) starts.push_back(run.started_at);
  }
  if (starts.empty()) return {};
  const UnixTime border = starts[starts.size() * 9 / 10];
  const Selection earlier_runs{.until = border, .user = selection.user};
  RunLog past;
  for (const LoggedRun& run : log.runs()) {
    if (earlier_runs.admits(log, run) && run.started_at + run.elapsed_seconds <= border)
      past.add(log.record_of(run));
  }
  const History earlier = fit_history(std::move(past), options);
  selection.from = border;
  return accuracy_of(log, selection, [&](const LoggedRun& run) {
    const RunRecord record = log.record_of(run);
    return earlier.predict_seconds(record.workload, record.nodes, record.partition);
  });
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
