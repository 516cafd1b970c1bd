#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "advisor/learn/outcome.hpp"
#include "advisor/protocol/reports.hpp"
#include "advisor/queries/reports/report.hpp"
#include "advisor/queries/reports/wording.hpp"
#include "db/job_queries.hpp"
#include "models/core/plural.hpp"

namespace sadvise::queries {
namespace {

Advice selector_of(const JobRecord& job) {
  if (!had_selector(job)) return {Action::none, ReasonCode::no_selector};
  return {job.decision && job.decision->is_at_start ? job.decision->advice.action : Action::none,
          placement_reason(job)};
}

Advice lease_of(const JobRecord& job) {
  if (had_selector(job)) return {Action::none, ReasonCode::chosen_at_start};
  const Action action = job.decision && job.restarts == 0 ? job.decision->advice.action : Action::none;
  return {action == Action::offered && !was_steered(job) ? Action::none : action, placement_reason(job)};
}

Advice tier_of(const JobRecord& job) {
  return tier_outcome(job).value_or(Advice{Action::none, ReasonCode::start_missed});
}

/// The advice of the step that came closest to getting it. On a tie the later step wins, since the record of
/// the batch script comes before those of its sruns.
template <Advice StepRecord::*Part>
Advice best_of_steps(const JobRecord& job) {
  Advice best{Action::none, {job.node_count <= 1 ? ReasonCode::one_node : ReasonCode::no_step}};
  for (const StepRecord& step : steps_as_they_ran(job)) {
    if ((step.*Part).reason.code != ReasonCode::none && (step.*Part).action >= best.action) best = step.*Part;
  }
  return best;
}

class CoverageCounter {
 public:
  CoverageCounter(std::string name, Advice (*advice_of)(const JobRecord&))
      : coverage_{std::move(name)}, advice_of_(advice_of) {}

  void count(const JobRecord& job, double node_hours) {
    protocol::Share& share = share_for(advice_of_(job));
    ++share.jobs;
    share.node_hours += node_hours;
  }

  protocol::MechanismCoverage coverage_of(const protocol::CoverageReport& all) const {
    const auto with_shares = [&](protocol::Share share) {
      if (all.jobs > 0) share.job_share = static_cast<double>(share.jobs) / static_cast<double>(all.jobs);
      if (all.node_hours > 0) share.node_hour_share = share.node_hours / all.node_hours;
      return share;
    };
    protocol::MechanismCoverage coverage{coverage_.name, with_shares(coverage_.reached),
                                         with_shares(coverage_.would_reach)};
    for (const auto& [code, share] : by_reason_) coverage.reasons.push_back({code, with_shares(share)});
    std::ranges::stable_sort(coverage.reasons, std::greater{},
                             [](const auto& each) { return each.share.node_hours; });
    return coverage;
  }

 private:
  protocol::Share& share_for(const Advice& advice) {
    if (advice.action == Action::none) return by_reason_[std::string(name_of(advice.reason.code))];
    return advice.action == Action::offered ? coverage_.reached : coverage_.would_reach;
  }

  protocol::MechanismCoverage coverage_;
  Advice (*advice_of_)(const JobRecord&);
  std::map<std::string, protocol::Share> by_reason_;
};

protocol::CoverageReport compute_coverage(const protocol::ReportCoverage& request, const Context& context) {
  const Selection visible = visible_to(context.caller, request.selection);
  std::array mechanisms{CoverageCounter("lease", lease_of), CoverageCounter("suspect_tier", tier_of),
                        CoverageCounter("rank_order", best_of_steps<&StepRecord::order>),
                        CoverageCounter("hints", best_of_steps<&StepRecord::hints>),
                        CoverageCounter("selector", selector_of)};
  protocol::CoverageReport report;
  db::for_each_job(context.database, std::nullopt, [&](JobRecord&& job) {
    const auto seconds = run_seconds(job);
    if (!seconds || !job.started_at || job.name == probe_job_name) return;
    if (!visible.contains(*job.started_at) || !visible.admits(job.user)) return;
    if (job.imported) {
      ++report.imported_jobs;
      return;
    }
    const double node_hours = job.node_count * *seconds / 3600;
    ++report.jobs;
    report.node_hours += node_hours;
    for (CoverageCounter& mechanism : mechanisms) mechanism.count(job, node_hours);
  });
  for (const CoverageCounter& mechanism : mechanisms)
    report.mechanisms.push_back(mechanism.coverage_of(report));
  return report;
}

void explain_coverage_terms(const TableStyle& style) {
  for (const char* const line :
       {"", "Terms:",
        "  selector       the part of sadvise in slurmctld, which lets it choose nodes when a job starts",
        "  lease          lowering the chosen nodes' weights for a few seconds, so that Slurm picks them",
        suspect_tier_definition, "  rank order     choosing which of a job's nodes each MPI rank runs on",
        "  hints          other algorithms for an MPI program's collectives than its library would choose",
        "  reached        the mechanism was applied to the job",
        "  would reach    only shadow mode, the control group or `suspect_tier: false` kept it from the job",
        control_group_definition}) {
    print_remark(style, line);
  }
}

void print_coverage(const TableStyle& style, const protocol::CoverageReport& report) {
  std::vector<Row> rows;
  const auto add = [&](const std::string& mechanism, const std::string& outcome, const protocol::Share& share,
                       std::string_view explanation = {}) {
    rows.push_back({mechanism, outcome, std::to_string(share.jobs), as_percent(share.job_share),
                    as_number(share.node_hours), as_percent(share.node_hour_share)});
    if (!style.wants_only_rows()) rows.back().emplace_back(explanation);
  };
  for (const protocol::MechanismCoverage& mechanism : report.mechanisms) {
    add(mechanism.name, "reached", mechanism.reached);
    add(mechanism.name, "would reach", mechanism.would_reach);
    for (const auto& [code, share] : mechanism.reasons)
      add(mechanism.name, "not: " + code, share, sentence_of(parse_named<ReasonCode>(code)));
  }
  Row headings{"Mechanism", "Outcome", ">Jobs", ">OfJobs{%}", ">NodeHours", ">OfNodeHours{%}"};
  if (!style.wants_only_rows()) headings.emplace_back("Why not");
  print_table(style, headings, rows);
  print_remark(style, fmt::format("The shares are of {} that the daemon saw, with {} node-hours.",
                                  quantity(report.jobs, "ended job"), as_number(report.node_hours)));
  if (report.imported_jobs > 0) {
    print_remark(
        style, fmt::format("Nothing was decided for {}; `sadvise replay` simulates advice for imported jobs.",
                           quantity(report.imported_jobs, "imported job")));
  }
  explain_coverage_terms(style);
}

}  // namespace

Report coverage_report() {
  return make_report("coverage", "The jobs that each mechanism reached or would reach", compute_coverage,
                     print_coverage);
}

}  // namespace sadvise::queries
