#include <fmt/core.h>

#include <algorithm>

#include "advisor/learn/outcome.hpp"
#include "advisor/protocol/json_faults.hpp"
#include "advisor/protocol/json_interval.hpp"
#include "advisor/protocol/json_selection.hpp"
#include "advisor/queries/faults/fault_rows.hpp"
#include "advisor/queries/faults/fault_wording.hpp"
#include "advisor/queries/reports/report.hpp"
#include "advisor/queries/reports/wording.hpp"
#include "db/job_queries.hpp"
#include "models/core/plural.hpp"
#include "models/statistics/sample_size.hpp"

namespace sadvise::protocol {

struct SummaryReport {
  std::optional<UnixTime> from;
  std::optional<UnixTime> until;
  /// The runs that started in that time.
  std::size_t jobs = 0;
  std::size_t multi_node_jobs = 0;
  /// These four are of the multi-node jobs: those that really got other nodes, another rank order or other
  /// algorithms; those that would have, but for shadow mode or the control group; and those known only from
  /// an import.
  std::size_t changed_jobs = 0;
  std::size_t shadow_jobs = 0;
  std::size_t control_jobs = 0;
  std::size_t imported_jobs = 0;
  /// As in Benefit.
  BenefitFinding finding = BenefitFinding::not_enough_data;
  std::optional<Interval> run_time_ratio;
  /// How many more jobs of the kind that advice changes it would take to show a gain of `sought_gain`. Absent
  /// once there is a result, and without a control group.
  std::optional<std::size_t> jobs_needed;
  double sought_gain = 0;
  /// In that time.
  std::vector<FaultRow> faults_found;
  std::vector<FaultRow> faults_cleared;
  /// Those that were not cleared by its end, whenever they began.
  std::size_t open_faults = 0;
  /// For the gain, as in BenefitReport.
  std::optional<UnixTime> complete_from;
};

struct ReportSummary {
  static constexpr const char* path = "/v1/report/summary";
  using Reply = SummaryReport;

  Selection selection;
};

SADVISE_MESSAGE(SummaryReport, from, until, jobs, multi_node_jobs, changed_jobs, shadow_jobs, control_jobs,
                imported_jobs, finding, run_time_ratio, jobs_needed, sought_gain, faults_found,
                faults_cleared, open_faults, complete_from)
SADVISE_MESSAGE(ReportSummary, selection)

}  // namespace sadvise::protocol

namespace sadvise::queries {
namespace {

bool has_action(const JobRecord& job, Action action) {
  const bool is_for_nodes =
      action == Action::offered ? was_steered(job) : job.decision && job.decision->advice.action == action;
  return is_for_nodes || std::ranges::any_of(steps_as_they_ran(job), [&](const StepRecord& step) {
           return step.order.action == action || step.hints.action == action;
         });
}

void count_in_summary(const JobRecord& job, protocol::SummaryReport& report) {
  ++report.jobs;
  if (job.node_count <= 1) return;
  ++report.multi_node_jobs;
  if (job.imported) {
    ++report.imported_jobs;
  } else if (has_action(job, Action::offered)) {
    ++report.changed_jobs;
  } else if (has_action(job, Action::control)) {
    ++report.control_jobs;
  } else if (has_action(job, Action::shadow)) {
    ++report.shadow_jobs;
  }
}

protocol::SummaryReport compute_summary(const protocol::ReportSummary& request, const Context& context) {
  const Selection visible = visible_to(context.caller, request.selection);
  protocol::SummaryReport report{visible.from, visible.until};
  db::for_each_job(context.database, std::nullopt, [&](JobRecord&& job) {
    if (job.started_at && job.name != probe_job_name && visible.contains(*job.started_at) &&
        visible.admits(job.user))
      count_in_summary(job, report);
  });

  const auto judged = context.models.judged_model();
  const auto model = context.models.model_of(visible);
  const Benefit benefit = measure_benefit(model->history(), visible);
  report.finding = benefit.finding;
  report.run_time_ratio = benefit.run_time_ratio;
  report.complete_from = model->history().log().extent().complete_from(visible.from);
  report.sought_gain = sought_gain;
  report.jobs_needed = runs_needed(model->history(), benefit, context.config.control_percent / 100);

  for (protocol::FaultRow& fault :
       fault_rows(*judged, model->history().log(), {visible.from.value_or(0), visible.until})) {
    const bool is_cleared = fault.cleared_at && visible.contains(*fault.cleared_at);
    report.open_faults += is_cleared ? 0 : 1;
    if (visible.contains(fault.since)) report.faults_found.push_back(fault);
    if (is_cleared) report.faults_cleared.push_back(std::move(fault));
  }
  return report;
}

std::string describe_period(const protocol::SummaryReport& report) {
  if (!report.from && !report.until) return "all that is stored";
  return fmt::format("{} to {}", report.from ? as_time(report.from) : "the first job",
                     report.until ? as_time(report.until) : "now");
}

void print_gain(const protocol::SummaryReport& report) {
  if (report.run_time_ratio) {
    print_field("Gain", fmt::format("{}: changed jobs took {} as long as the control group",
                                    describe(report.finding), as_factor_interval(report.run_time_ratio)));
  } else {
    print_field("Gain", "not measured yet");
  }
  if (report.finding == BenefitFinding::gain || report.finding == BenefitFinding::loss) return;
  const std::string gain = fmt::format("a gain of {:.0f}%", 100 * report.sought_gain);
  if (!report.jobs_needed)
    return print_field("", "it takes a control group, and control_percent leaves none");
  if (*report.jobs_needed == 0) return print_field("", gain + " would have shown by now");
  print_field("", fmt::format("to show {} takes about {} more jobs that advice would change, in mode apply",
                              gain, *report.jobs_needed));
}

void print_faults(const std::string& label, const std::vector<protocol::FaultRow>& faults) {
  constexpr std::size_t max_lines = 5;
  if (faults.empty()) return;
  for (std::size_t index = 0; index < std::min(faults.size(), max_lines); ++index) {
    const protocol::FaultRow& fault = faults[index];
    print_field(index == 0 ? label : "",
                fmt::format("{}: {}, {} node-hours lost", describe_fault(fault), quantity(fault.jobs, "job"),
                            as_number(fault.node_hours_lost)));
  }
  if (faults.size() > max_lines) print_field("", fmt::format("and {} more", faults.size() - max_lines));
}

void print_summary(const TableStyle&, const protocol::SummaryReport& report) {
  print_field("Period", describe_period(report));
  print_field("Jobs", fmt::format("{}, of which {} on several nodes", report.jobs, report.multi_node_jobs));
  print_field("Advice",
              fmt::format("changed {} of {} multi-node jobs", report.changed_jobs, report.multi_node_jobs));
  for (const auto& [count, words] :
       {std::pair{report.shadow_jobs, "more would have been changed, but for shadow mode"},
        std::pair{report.control_jobs, "left alone at random, as the control group"},
        std::pair{report.imported_jobs, "known only from an import, and so never advised"}}) {
    if (count > 0) print_field("", fmt::format("{} {}", count, words));
  }
  print_gain(report);
  if (report.complete_from)
    print_field("", "the gain leaves out most runs before " + as_time(report.complete_from));
  print_field("Faults", fmt::format("{} found, {} cleared, {} open{}", report.faults_found.size(),
                                    report.faults_cleared.size(), report.open_faults,
                                    report.open_faults > 0 ? "; see `sadvise faults`" : ""));
  print_faults("  Found", report.faults_found);
  print_faults("  Cleared", report.faults_cleared);
}

}  // namespace

Report summary_report() {
  return make_report("summary", "A period on one screen: jobs changed, gain and faults", compute_summary,
                     print_summary);
}

}  // namespace sadvise::queries
