#include "advisor/protocol/reports.hpp"

#include "advisor/service/handlers.hpp"
#include "advisor/service/visibility.hpp"

namespace sadvise::service {
namespace {

Selection visible_of(const std::string& user, const Context& context) {
  return visible_to(context.caller, {.user = user.empty() ? std::nullopt : std::optional(user)});
}

std::vector<PredictedRun> sample_of(const std::vector<PredictedRun>& runs) {
  constexpr std::size_t max_size = 600;
  std::vector<PredictedRun> sample(std::min(runs.size(), max_size));
  for (std::size_t index = 0; index < sample.size(); ++index)
    sample[index] = runs[index * runs.size() / sample.size()];
  return sample;
}

}  // namespace

template <>
protocol::VariabilityReport handle(const protocol::ReportVariability& request, const Context& context) {
  const Selection visible = visible_of(request.user, context);
  const auto model = context.knowledge.learned_model();
  const History& history = model->history();
  protocol::VariabilityReport report;
  for (const Workload* workload : rank_by_variability(history)) {
    if (!visible.admits(history.key_of(*workload).user)) continue;
    report.workloads.push_back({history.key_of(*workload), workload->kind, *workload->variability,
                                workload->excess_node_hours, workload->shifts, workload->sensitivity});
  }
  report.filling_time_limit = std::ranges::count_if(history.workloads(), [&](const Workload& workload) {
    return workload.kind == WorkloadKind::fills_time_limit && !workload.variability &&
           visible.admits(history.key_of(workload).user);
  });
  return report;
}

template <>
protocol::RegressionReport handle(const protocol::ReportRegressions& request, const Context& context) {
  const Selection visible = visible_of(request.user, context);
  const auto model = context.knowledge.learned_model();
  protocol::RegressionReport report;
  for (const Regression& each : model->lessons->withdrawn) {
    const WorkloadKey& key = model->history().key_of(*each.workload);
    if (visible.admits(key.user)) report.regressions.push_back({key, *each.trial});
  }
  return report;
}

template <>
protocol::AccuracyReport handle(const protocol::ReportAccuracy& request, const Context& context) {
  const Selection visible = visible_to(context.caller, request.selection);
  const auto model = context.knowledge.learned_model();
  Accuracy accuracy = recorded_accuracy(model->history(), visible);
  const bool backtest = accuracy.predicted_runs == 0;
  if (backtest) accuracy = backtest_accuracy(model->history(), model->lessons->options, visible);
  if (accuracy.predicted_runs == 0) return {backtest, accuracy.runs};
  return {backtest,
          accuracy.runs,
          accuracy.predicted_runs,
          accuracy.coverage,
          accuracy.error,
          accuracy.bias,
          accuracy.interval_width,
          request.with_sample ? sample_of(accuracy.predictions) : std::vector<PredictedRun>{}};
}

template <>
protocol::BenefitReport handle(const protocol::ReportBenefit& request, const Context& context) {
  const Selection visible = visible_to(context.caller, request.selection);
  const auto model = context.knowledge.learned_model();
  return {measure_benefit(model->history(), visible), estimate_tier_benefit(model->history(), visible)};
}

}  // namespace sadvise::service
