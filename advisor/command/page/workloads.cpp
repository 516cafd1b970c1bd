#include <algorithm>

#include "advisor/command/page/sections.hpp"
#include "advisor/formats/text/figures.hpp"
#include "advisor/formats/text/table.hpp"
#include "advisor/queries/reports/wording.hpp"

namespace sadvise::command {
namespace {

constexpr std::size_t max_rows = 12;

Html describe_workload(const WorkloadKey& key, const std::string& note = {}) {
  return html("<bdi>{}</bdi><small>{}{}{}</small>", queries::label_of(key),
              key.user.empty() ? Html{} : html("<bdi>{}</bdi>, ", key.user), counted(key.nodes, "node"),
              note.empty() ? "" : "; " + note);
}

Html bar_of(const Variability& spread) {
  const double hardware = std::clamp(spread.hardware_share, 0.0, 1.0);
  const double network = std::clamp(spread.network_share, 0.0, 1 - hardware);
  return html(
      R"(<span class=bar><i class=hardware style="width:{0}"></i><i class=network style="width:{1}"></i></span>)"
      "<small>{0} hardware, {1} network</small>",
      as_whole_percent(hardware), as_whole_percent(network));
}

/// An interval of ratios on an axis that has 1 in its middle and reaches `reach` to either side.
Html whisker_of(const Interval& ratio, double reach) {
  const auto place = [&](double value) { return 50 + 45 * (value - 1) / reach; };
  return html(
      R"(<svg class=whisker aria-hidden=true><line class=axis x1="50%" x2="50%" y2="100%"/>)"
      R"(<line x1="{:.1f}%" x2="{:.1f}%" y1="50%" y2="50%"/><circle cx="{:.1f}%" cy="50%" r="4"/></svg>)",
      place(ratio.low), place(ratio.high), place(ratio.value));
}

std::string as_change(double ratio) { return fmt::format("{:+.1f}%", 100 * (ratio - 1)); }

std::string as_change_interval(const Interval& ratio) {
  return fmt::format("{} ({} to {})", as_change(ratio.value), as_change(ratio.low), as_change(ratio.high));
}

Html effects_of(const Benefit& benefit) {
  const std::array ratios{std::pair("Run time", benefit.run_time_ratio),
                          std::pair("From submission to end", benefit.turnaround_ratio)};
  double reach = 0.01;
  for (const auto& [label, ratio] : ratios) {
    if (ratio) reach = std::max({reach, 1 - ratio->low, ratio->high - 1});
  }
  std::vector<std::vector<Html>> rows;
  for (const auto& [label, ratio] : ratios) {
    if (ratio)
      rows.push_back({html("{}", label), html("{}", as_change_interval(*ratio)), whisker_of(*ratio, reach)});
  }
  if (rows.empty()) return {};
  rows.push_back(
      {html("Added wait, in seconds"), html("{}", as_number_interval(benefit.added_wait_seconds)), {}});
  return html_table({"Advised against control", ">Change (95% interval)", "Shorter or longer"}, rows);
}

Html list_of(const std::vector<protocol::RegressionRow>& regressions) {
  if (regressions.empty()) return {};
  std::vector<std::vector<Html>> rows;
  for (const auto& [key, trial] : regressions) {
    if (rows.size() == max_rows) break;
    rows.push_back({describe_workload(key), html("{}", trial.change),
                    html("{} and {}", trial.runs_with, trial.runs_without),
                    html("{}", as_factor_interval(trial.ratio))});
  }
  return html(
      "<p>Advice was withdrawn in {}, since it made a workload slower.</p>\n{}",
      counted(regressions.size(), "case"),
      html_table({"Workload", "Withdrawn", ">Runs with and without", ">Run time (95% interval)"}, rows));
}

}  // namespace

Section variability_section(const protocol::VariabilityReport& report) {
  Section section{"variability", "Variability", "–", "not enough data"};
  if (report.workloads.empty()) {
    section.body = html("<p>Not enough data: no workload has five completed runs in this period.</p>");
    return section;
  }
  double excess_node_hours = 0;
  std::vector<std::vector<Html>> rows;
  for (const protocol::WorkloadRow& row : report.workloads) {
    excess_node_hours += row.excess_node_hours;
    if (rows.size() == max_rows) continue;
    const Variability& spread = row.variability;
    rows.push_back({describe_workload(row.workload, queries::note_on(row)), html("{}", as_count(spread.runs)),
                    html("{}", as_duration(spread.median_seconds)),
                    html("{}", as_percent(spread.coefficient_of_variation)),
                    html("{}", as_factor(spread.p95_over_median)),
                    html("{}", as_count(row.excess_node_hours)), bar_of(spread)});
  }
  section.headline = as_count(excess_node_hours);
  section.caption = "excess node-hours";
  section.body = html(
      "<p>Workloads that ran at least five times, by the node time that their runs took above the median of "
      "like "
      "runs. Variation is the standard deviation over the mean.</p>\n{}",
      html_table({"Workload", ">Runs", ">Median", ">Variation", ">P95 over median", ">Excess node-hours",
                  "Variance explained"},
                 rows));
  if (report.workloads.size() > rows.size()) {
    section.body += html("<p class=note>And {} more: <code>sadvise report variability</code>.</p>",
                         as_count(report.workloads.size() - rows.size()));
  }
  return section;
}

Section benefit_section(const protocol::BenefitReport& report,
                        const protocol::RegressionReport& regressions) {
  const Benefit& benefit = report.measured;
  Section section{"benefit", "Measured benefit", "–", queries::describe(benefit.finding)};
  if (benefit.finding == BenefitFinding::gain || benefit.finding == BenefitFinding::loss) {
    section.headline = as_change(benefit.run_time_ratio.value().value);
    section.caption = "in run time; overall, " + section.caption;
  }
  section.body = html(
      "<p>Finding: <strong>{}</strong>. In apply mode, a random share of the jobs that would be advised is "
      "left alone, as a control group. Only measured run times count here: no prediction does, and shadow "
      "mode proves no gain.</p>\n{}<p class=note>Advised: {}.<br>Control: {}.</p>\n{}",
      queries::describe(benefit.finding), effects_of(benefit), queries::describe(benefit.treated),
      queries::describe(benefit.control), list_of(regressions.regressions));
  if (const auto& ratio = report.suspect_tier.run_time_ratio) {
    section.body += html(
        "<p>The suspect tier has no control group. An estimate, not a measurement, of its change in run "
        "time: "
        "{}.</p>",
        as_change_interval(*ratio));
  }
  return section;
}

}  // namespace sadvise::command
