#include <fmt/core.h>

#include <algorithm>

#include "advisor/queries/reports/report.hpp"
#include "advisor/queries/reports/wording.hpp"

namespace sadvise::queries {

namespace {

protocol::RegressionReport compute_regressions(const protocol::ReportRegressions& request,
                                               const Context& context) {
  const Selection visible = visible_for_user(request.user, context);
  const auto model = context.models.learned_model();
  protocol::RegressionReport report;
  for (const Regression& each : model->history_model->withdrawn) {
    const WorkloadKey& key = model->history().key_of(*each.workload);
    if (visible.admits(key.user)) report.regressions.push_back({key, *each.trial});
  }
  return report;
}

void print_regressions(const TableStyle& style, const protocol::RegressionReport& report) {
  std::vector<Row> rows;
  for (const auto& [key, trial] : report.regressions) {
    rows.push_back(workload_row(key, {trial.change, std::to_string(trial.runs_with),
                                      std::to_string(trial.runs_without), as_factor_interval(trial.ratio)}));
  }
  print_table(style,
              {"User", "Workload", ">Nodes", ">CPUs", "Withdrawn", ">RunsWith", ">RunsWithout",
               "RunTime (95%){x, interval}"},
              rows);
  if (rows.empty()) print_remark(style, "No hint and no rank order has been seen to make a workload slower.");
}

}  // namespace

Report regressions_report() {
  return make_report("regressions", "Hints and rank orders that were withdrawn", compute_regressions,
                     print_regressions);
}

}  // namespace sadvise::queries
