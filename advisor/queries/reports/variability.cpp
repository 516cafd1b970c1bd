#include <fmt/core.h>

#include <algorithm>

#include "advisor/queries/reports/report.hpp"
#include "advisor/queries/reports/wording.hpp"
#include "models/core/plural.hpp"

namespace sadvise::queries {

namespace {

protocol::VariabilityReport compute_variability(const protocol::ReportVariability& request,
                                                const Context& context) {
  Selection visible = visible_for_user(request.user, context);
  visible.from = request.from;
  visible.until = request.until;
  const auto model = context.models.model_of(visible);
  const History& history = model->history();
  const std::vector<Workload> workloads = history.workloads_between(visible.from, visible.until);
  protocol::VariabilityReport report{.complete_from = history.log().extent().complete_from(visible.from)};
  for (const Workload* workload : rank_by_variability(workloads)) {
    if (!visible.admits(history.key_of(*workload).user)) continue;
    report.workloads.push_back({history.key_of(*workload), workload->kind, *workload->variability,
                                workload->excess_node_hours, workload->shifts, workload->sensitivity});
  }
  report.filling_time_limit = std::ranges::count_if(workloads, [&](const Workload& workload) {
    return workload.kind == WorkloadKind::fills_time_limit && !workload.variability &&
           visible.admits(history.key_of(workload).user);
  });
  for (const MeasuredSensitivity& measured : history.sensitivities()) {
    if (visible.admits(measured.user)) report.experiments.push_back(measured);
  }
  return report;
}

void print_variability(const TableStyle& style, const protocol::VariabilityReport& report) {
  std::vector<Row> rows;
  for (const protocol::WorkloadRow& row : report.workloads) {
    const Variability& spread = row.variability;
    const std::optional<Interval>& sigma = row.sensitivity.sigma;
    rows.push_back(workload_row(
        row.workload,
        {std::to_string(spread.runs), as_duration(spread.median_seconds),
         as_percent(spread.coefficient_of_variation), as_factor(spread.p95_over_median),
         as_percent(spread.hardware_share), as_percent(spread.network_share),
         sigma ? as_number(sigma->value) : no_value, as_number(row.excess_node_hours), note_on(row)}));
  }
  print_table(style,
              {"User", "Workload", ">Nodes", ">CPUs", ">Runs", ">Median{s}", ">Variation{%}", ">P95{x}",
               ">Hardware{%}", ">Network{%}", ">Sigma", ">ExcessNodeHours", "Note"},
              rows);
  print_remark(style, rows.empty()
                          ? "No workload has five completed runs in this period."
                          : "Hardware and Network are the shares of the variance that they explain.");
  for (const MeasuredSensitivity& each : report.experiments) {
    print_remark(
        style, fmt::format("Sigma of {}'s {} on {}: {}, measured at {}.", each.user,
                           each.tag.empty() ? each.program : "tag=" + each.tag, quantity(each.nodes, "node"),
                           as_number_interval(each.sigma), as_time(each.measured_at)));
  }
  if (report.filling_time_limit > 0) {
    print_remark(style, fmt::format("Not listed: {} whose runs just fill their time limit.",
                                    quantity(report.filling_time_limit, "workload")));
  }
  if (!style.wants_only_rows()) print_complete_from(report.complete_from);
}

}  // namespace

Report variability_report() {
  return make_report("variability", "Workloads by the node time that their variability costs",
                     compute_variability, print_variability);
}

}  // namespace sadvise::queries
