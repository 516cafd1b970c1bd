#include <fmt/core.h>

#include <algorithm>

#include "advisor/protocol/reports.hpp"
#include "advisor/queries/reports/report.hpp"
#include "advisor/queries/reports/wording.hpp"
#include "models/core/plural.hpp"

namespace sadvise::queries {

namespace {

std::vector<PredictedRun> sample_of(const std::vector<PredictedRun>& runs) {
  constexpr std::size_t max_size = 600;
  std::vector<PredictedRun> sample(std::min(runs.size(), max_size));
  for (std::size_t index = 0; index < sample.size(); ++index)
    sample[index] = runs[index * runs.size() / sample.size()];
  return sample;
}

protocol::AccuracyReport compute_accuracy(const protocol::ReportAccuracy& request, const Context& context) {
  const Selection visible = visible_to(context.caller, request.selection);
  const auto model = context.models.model_of(visible);
  const Accuracy accuracy = measure_accuracy(model->history(), visible);
  const bool backtest = accuracy.recorded_runs == 0;
  const std::optional<UnixTime> from = model->history().log().extent().complete_from(visible.from);
  if (accuracy.predicted_runs == 0)
    return {.backtest = backtest, .runs = accuracy.runs, .complete_from = from};
  return {backtest,
          accuracy.runs,
          accuracy.predicted_runs,
          accuracy.coverage,
          accuracy.error,
          accuracy.bias,
          accuracy.interval_width,
          request.with_sample ? sample_of(accuracy.predictions) : std::vector<PredictedRun>{},
          accuracy.recorded_runs,
          accuracy.baseline,
          from};
}

std::string basis_of(const protocol::AccuracyReport& report) {
  if (report.backtest) return "each run is predicted from those that had ended before it started";
  if (report.recorded_runs == report.predicted_runs)
    return "the predictions that were made as the jobs started";
  return fmt::format("{} made as the jobs started, and the rest from the runs that had ended by then",
                     quantity(report.recorded_runs, "prediction"));
}

void print_accuracy(const TableStyle&, const protocol::AccuracyReport& report) {
  print_field("Basis", basis_of(report));
  print_field("Predicted",
              fmt::format("{} of {}", report.predicted_runs, quantity(report.runs, "completed run")));
  print_complete_from(report.complete_from);
  if (!report.coverage) return print_field("Finding", "not enough data");
  print_field("Coverage", as_percent(report.coverage) + " fell within their 90% interval");
  print_field("Error", fmt::format("{} in the median, with a bias of {}", as_percent(report.error),
                                   as_percent(report.bias)));
  if (const auto& baseline = report.baseline) {
    print_field("Baseline",
                fmt::format("{} for the median of the last five like runs, against our {} on the same {}",
                            as_percent(baseline->baseline_error), as_percent(baseline->error),
                            quantity(baseline->runs, "run")));
  }
  print_field("Width", as_percent(report.interval_width) + " of the predicted time, in the median");
}

}  // namespace

Report accuracy_report() {
  return make_report("accuracy", "Predicted against measured run times", compute_accuracy, print_accuracy);
}

}  // namespace sadvise::queries
