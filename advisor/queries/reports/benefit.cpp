#include <fmt/core.h>

#include <algorithm>

#include "advisor/queries/reports/report.hpp"
#include "advisor/queries/reports/wording.hpp"

namespace sadvise::queries {

namespace {

protocol::BenefitReport compute_benefit(const protocol::ReportBenefit& request, const Context& context) {
  const Selection visible = visible_to(context.caller, request.selection);
  const auto model = context.models.model_of(visible);
  return {measure_benefit(model->history(), visible), estimate_tier_benefit(model->history(), visible),
          model->history().log().extent().complete_from(visible.from)};
}

void print_tier_benefit(const TierBenefit& tier) {
  print_line("The suspect tier has no control group, so this is an estimate");
  print_field("Runs", fmt::format("{} with it and {} without", tier.runs_with, tier.runs_without));
  if (!tier.run_time_ratio) return print_field("Finding", "not enough data");
  print_field("Exposure", fmt::format("{} of the runs with it and {} of those without were on slow hardware",
                                      as_percent(tier.exposed_with), as_percent(tier.exposed_without)));
  print_field("Run time", as_factor_interval(tier.run_time_ratio));
}

void explain_benefit_terms(const TableStyle& style) {
  for (const char* const line :
       {"", "Terms:", "  advised        jobs that were drawn to get advice in mode apply",
        control_group_definition,
        "  compared       runs that completed, and have a similar run in the other group; only these count",
        "  unfinished     runs that failed, were cancelled or timed out",
        "  run time       with advice over without: 0.95x is a gain of 5%",
        "  with wait      the same, with the time in the queue added", suspect_tier_definition}) {
    print_remark(style, line);
  }
}

void print_benefit(const TableStyle& style, const protocol::BenefitReport& report) {
  const Benefit& benefit = report.measured;
  print_line("Measured against the control group, with 95% intervals");
  print_field("Finding", describe(benefit.finding));
  print_complete_from(report.complete_from);
  print_field("Advised", describe(benefit.treated));
  print_field("Control", describe(benefit.control));
  if (benefit.run_time_ratio) {
    print_field("Run time", as_factor_interval(benefit.run_time_ratio));
    print_field("With wait", as_factor_interval(benefit.turnaround_ratio));
    print_field("Added wait", as_number_interval(benefit.added_wait_seconds) + " s");
  }
  print_line("");
  print_tier_benefit(report.suspect_tier);
  explain_benefit_terms(style);
}

}  // namespace

Report benefit_report() {
  return make_report("benefit", "Advised jobs against the control group", compute_benefit, print_benefit);
}

}  // namespace sadvise::queries
