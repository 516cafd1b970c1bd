#include "advisor/protocol/reports.hpp"

#include "advisor/protocol/json_faults.hpp"
#include "advisor/protocol/json_interval.hpp"
#include "advisor/protocol/json_selection.hpp"

namespace sadvise {

void to_json(nlohmann::json& object, const WorkloadKey& key) {
  object = {{"user", key.user}, {"tag", key.tag},     {"program", key.program},
            {"name", key.name}, {"nodes", key.nodes}, {"cpus", key.tasks}};
}

void from_json(const nlohmann::json& object, WorkloadKey& key) {
  key = {.user = object.at("user"),
         .tag = object.at("tag"),
         .program = object.at("program"),
         .name = object.at("name"),
         .nodes = object.at("nodes"),
         .tasks = object.at("cpus")};
}

SADVISE_FIELDS(Variability, runs, mean_seconds, median_seconds, coefficient_of_variation, p95_over_median,
               max_over_min, hardware_share, network_share)
SADVISE_FIELDS(Shift, at, ratio)
SADVISE_FIELDS(Association, correlation, p_value)
SADVISE_FIELDS(NetworkSensitivity, leaf_switches, hops, sharing, sigma, measured_at)
SADVISE_FIELDS(MeasuredSensitivity, user, tag, program, nodes, measured_at, sigma)
SADVISE_FIELDS(BaselineComparison, runs, error, baseline_error)
SADVISE_FIELDS(Trial, change, runs_with, runs_without, ratio)
SADVISE_FIELDS(PredictedRun, predicted_seconds, elapsed_seconds)
SADVISE_FIELDS(ArmCounts, runs, compared, unfinished)
SADVISE_FIELDS(Benefit, finding, treated, control, run_time_ratio, turnaround_ratio, added_wait_seconds)
SADVISE_FIELDS(TierBenefit, runs_with, runs_without, exposed_with, exposed_without, run_time_ratio)
SADVISE_FIELDS(Footprint, leaf_switches, hops, sharing)
SADVISE_FIELDS(Comparison, ratio, hardware_factor, network_factor, own_factor, cause, same_workload,
               slow_nodes, other_slow_nodes, footprint, other_footprint)

}  // namespace sadvise

namespace sadvise::protocol {

SADVISE_FIELDS(WorkloadRow, workload, kind, variability, excess_node_hours, shifts, sensitivity)
SADVISE_MESSAGE(VariabilityReport, workloads, filling_time_limit, experiments, complete_from)
SADVISE_MESSAGE(ReportVariability, user, from, until)
SADVISE_FIELDS(RegressionRow, workload, trial)
SADVISE_MESSAGE(RegressionReport, regressions)
SADVISE_MESSAGE(ReportRegressions, user)
SADVISE_MESSAGE(AccuracyReport, backtest, runs, predicted_runs, coverage, error, bias, interval_width, sample,
                recorded_runs, baseline, complete_from)
SADVISE_MESSAGE(ReportAccuracy, selection, with_sample)
SADVISE_MESSAGE(BenefitReport, measured, suspect_tier, complete_from)
SADVISE_MESSAGE(ReportBenefit, selection)
SADVISE_FIELDS(Share, jobs, node_hours, job_share, node_hour_share)
SADVISE_FIELDS(ReasonShare, code, share)
SADVISE_FIELDS(MechanismCoverage, name, reached, would_reach, reasons)
SADVISE_MESSAGE(CoverageReport, jobs, node_hours, imported_jobs, mechanisms)
SADVISE_MESSAGE(ReportCoverage, selection)
SADVISE_MESSAGE(JobComparison, id, other_id, elapsed_seconds, other_elapsed_seconds, comparison, faults,
                other_faults)
SADVISE_MESSAGE(CompareJobs, id, other_id)

}  // namespace sadvise::protocol
