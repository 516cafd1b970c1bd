#include "advisor/command/reports.hpp"

#include <fmt/core.h>

#include "advisor/command/commands.hpp"
#include "advisor/command/figures.hpp"
#include "advisor/command/table.hpp"

namespace sadvise::command {
namespace {

/// A remark beside a table, which a script does not want.
void print_remark(const Session& session, const std::string& text) {
  if (!session.wants_only_rows()) print_line(text);
}

Row joined(const WorkloadKey& key, const Row& rest) {
  Row row{key.user.empty() ? unknown : key.user, label_of(key), std::to_string(key.nodes),
          key.tasks == 0 ? unknown : std::to_string(key.tasks)};
  row.insert(row.end(), rest.begin(), rest.end());
  return row;
}

void print(const Session& session, const protocol::VariabilityReport& report) {
  std::vector<Row> rows;
  for (const protocol::WorkloadRow& row : report.workloads) {
    const Variability& spread = row.variability;
    const std::optional<Interval>& sigma = row.sensitivity.sigma;
    rows.push_back(
        joined(row.workload,
               {std::to_string(spread.runs), as_duration(spread.median_seconds),
                as_percent(spread.coefficient_of_variation), as_factor(spread.p95_over_median),
                as_percent(spread.hardware_share), as_percent(spread.network_share),
                sigma ? as_number(sigma->value) : unknown, as_number(row.excess_node_hours), note_on(row)}));
  }
  print_table(session,
              {"User", "Workload", ">Nodes", ">CPUs", ">Runs", ">Median", ">Variation", ">P95", ">Hardware",
               ">Network", ">Sigma", ">ExcessNodeHours", "Note"},
              rows);
  print_remark(session, rows.empty()
                            ? "No workload has five completed runs yet."
                            : "Hardware and Network are the shares of the variance that they explain.");
  if (report.filling_time_limit > 0) {
    print_remark(session, fmt::format("Not listed, since their runs just fill their time limit: {}.",
                                      report.filling_time_limit));
  }
}

void print(const Session& session, const protocol::RegressionReport& report) {
  std::vector<Row> rows;
  for (const auto& [key, trial] : report.regressions) {
    rows.push_back(joined(key, {trial.change, std::to_string(trial.runs_with),
                                std::to_string(trial.runs_without), as_factors(trial.ratio)}));
  }
  print_table(
      session,
      {"User", "Workload", ">Nodes", ">CPUs", "Withdrawn", ">RunsWith", ">RunsWithout", "RunTime (95%)"},
      rows);
  if (rows.empty())
    print_remark(session, "No hint and no rank order has been seen to make a workload slower.");
}

void print(const Session&, const protocol::AccuracyReport& report) {
  print_field("Basis", report.backtest
                           ? "none was recorded, so the last tenth of the runs is predicted from those before"
                           : "the predictions that were made as the jobs started");
  print_field("Predicted", fmt::format("{} of {} completed runs", report.predicted_runs, report.runs));
  if (!report.coverage) return print_field("Finding", "not enough data");
  print_field("Coverage", as_percent(report.coverage) + " fell within their 90% interval");
  print_field("Error", fmt::format("{} in the median, with a bias of {}", as_percent(report.error),
                                   as_percent(report.bias)));
  print_field("Width", as_percent(report.interval_width) + " of the predicted time, in the median");
}

void print(const Session&, const protocol::BenefitReport& report) {
  const Benefit& benefit = report.measured;
  print_line("Measured against the control group, with 95% intervals");
  print_field("Finding", describe(benefit.finding));
  print_field("Advised", describe(benefit.treated));
  print_field("Control", describe(benefit.control));
  if (benefit.run_time_ratio) {
    print_field("Run time", as_factors(benefit.run_time_ratio));
    print_field("With wait", as_factors(benefit.turnaround_ratio));
    print_field("Added wait", as_numbers(benefit.added_wait_seconds) + " s");
  }
  const TierBenefit& tier = report.suspect_tier;
  print_line("");
  print_line("The suspect tier has no control group, so this is an estimate");
  print_field("Runs", fmt::format("{} with it and {} without", tier.runs_with, tier.runs_without));
  if (!tier.run_time_ratio) return print_field("Finding", "not enough data");
  print_field("Exposure", fmt::format("{} with it and {} without met slow hardware",
                                      as_percent(tier.exposed_with), as_percent(tier.exposed_without)));
  print_field("Run time", as_factors(tier.run_time_ratio));
}

void print(const Session& session, const protocol::CoverageReport& report) {
  std::vector<Row> rows;
  const auto add = [&](const std::string& mechanism, const std::string& outcome,
                       const protocol::Share& share) {
    rows.push_back({mechanism, outcome, std::to_string(share.jobs), as_percent(share.job_share),
                    as_number(share.node_hours), as_percent(share.node_hour_share)});
  };
  for (const protocol::MechanismCoverage& mechanism : report.mechanisms) {
    add(mechanism.name, "reached", mechanism.reached);
    add(mechanism.name, "would reach", mechanism.would_reach);
    for (const auto& [code, share] : mechanism.reasons) add(mechanism.name, "not: " + code, share);
  }
  print_table(session, {"Mechanism", "Outcome", ">Jobs", ">OfJobs", ">NodeHours", ">OfNodeHours"}, rows);
  print_remark(session, fmt::format("Of {} ended jobs that the daemon saw, with {} node-hours.", report.jobs,
                                    as_number(report.node_hours)));
  if (report.imported_jobs > 0) {
    print_remark(
        session,
        fmt::format("Nothing was decided for the {} imported jobs; `sadvise replay` simulates those.",
                    report.imported_jobs));
  }
}

constexpr const char* user_help = "Only this user's jobs";

std::vector<Option> options_for(std::string& user) { return {{"-u,--user", "USER", user_help, into(user)}}; }

std::vector<Option> options_for(Selection& selection) {
  return {{"-u,--user", "USER", user_help, into(selection.user)},
          {"-S,--starttime", "TIME", "Only jobs that started then or later", into_time(selection.from)},
          {"-E,--endtime", "TIME", "Only jobs that started before then", into_time(selection.until)}};
}

/// `Filter` is the request's one member.
template <class Request, class Filter>
class Report final : public Command {
  std::vector<Option> options() override { return options_for(filter_); }
  void run(Session& session) override {
    session.show(session.ask(Request{filter_}), [&](const auto& report) { print(session, report); });
  }

  Filter filter_;
};

}  // namespace

std::string label_of(const WorkloadKey& key) {
  if (!key.tag.empty()) return "tag=" + key.tag;
  return key.program.empty() || key.program == key.name ? key.name : key.name + ":" + key.program;
}

std::string note_on(const protocol::WorkloadRow& row) {
  if (row.kind == WorkloadKind::mixed) return "one name covers different work; tag it";
  if (row.kind == WorkloadKind::fills_time_limit) return "mostly fills its time limit";
  if (row.shifts.empty()) return "";
  return fmt::format("{} since {}", as_factor(row.shifts.back().ratio), as_time(row.shifts.back().at));
}

std::string describe(Finding finding) {
  constexpr std::array findings{"not enough data", "no clear difference", "a gain", "a loss"};
  return findings.at(static_cast<std::size_t>(finding));
}

std::string describe(const ArmCounts& arm) {
  return fmt::format("{} runs, of which {} compared and {} unfinished", arm.runs, arm.compared,
                     arm.unfinished);
}

std::shared_ptr<Command> report_variability_command() {
  return std::make_shared<Report<protocol::ReportVariability, std::string>>();
}
std::shared_ptr<Command> report_regressions_command() {
  return std::make_shared<Report<protocol::ReportRegressions, std::string>>();
}
std::shared_ptr<Command> report_accuracy_command() {
  return std::make_shared<Report<protocol::ReportAccuracy, Selection>>();
}
std::shared_ptr<Command> report_benefit_command() {
  return std::make_shared<Report<protocol::ReportBenefit, Selection>>();
}
std::shared_ptr<Command> report_coverage_command() {
  return std::make_shared<Report<protocol::ReportCoverage, Selection>>();
}

}  // namespace sadvise::command
