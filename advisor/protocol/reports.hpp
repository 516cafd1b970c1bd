#pragma once

#include <optional>
#include <string>
#include <vector>

#include "advisor/protocol/codec.hpp"
#include "advisor/protocol/faults.hpp"
#include "models/statistics/reports.hpp"

// Reports on past jobs. A caller who is neither an admin nor a reader gets them for their own jobs alone.

namespace sadvise::protocol {

struct WorkloadRow {
  WorkloadKey workload;
  WorkloadKind kind = WorkloadKind::too_few_runs;
  Variability variability;
  double excess_node_hours = 0;
  std::vector<Shift> shifts;
  NetworkSensitivity sensitivity;
};

struct VariabilityReport {
  /// The costliest first.
  std::vector<WorkloadRow> workloads;
  /// Those that are not listed because their runs just fill their time limit.
  std::size_t filling_time_limit = 0;
  /// The results of `sensitivity`, also of programs that have no workload yet.
  std::vector<MeasuredSensitivity> experiments;
  /// As in AccuracyReport.
  std::optional<UnixTime> complete_from;
};

struct ReportVariability {
  static constexpr const char* path = "/v1/report/variability";
  using Reply = VariabilityReport;

  /// Empty means all.
  std::string user;
  /// Only runs that started in [from, until) count.
  std::optional<UnixTime> from;
  std::optional<UnixTime> until;
};

struct RegressionRow {
  WorkloadKey workload;
  Trial trial;
};

struct RegressionReport {
  std::vector<RegressionRow> regressions;
};

struct ReportRegressions {
  static constexpr const char* path = "/v1/report/regressions";
  using Reply = RegressionReport;

  std::string user;
};

struct AccuracyReport {
  /// No prediction was recorded, so each run was predicted from those that had ended before it.
  bool backtest = false;
  std::size_t runs = 0;
  std::size_t predicted_runs = 0;
  /// As in Accuracy, and absent without a predicted run.
  std::optional<double> coverage;
  std::optional<double> error;
  std::optional<double> bias;
  std::optional<double> interval_width;
  /// Some of the predicted runs, taken at even steps in order of start.
  std::vector<PredictedRun> sample;
  std::size_t recorded_runs = 0;
  std::optional<BaselineComparison> baseline;
  /// Set if the period has more runs than one fit holds. Most of those before this time are left out.
  std::optional<UnixTime> complete_from;
};

struct ReportAccuracy {
  static constexpr const char* path = "/v1/report/accuracy";
  using Reply = AccuracyReport;

  Selection selection;
  bool with_sample = false;
};

struct BenefitReport {
  Benefit measured;
  TierBenefit suspect_tier;
  /// As in AccuracyReport.
  std::optional<UnixTime> complete_from;
};

struct ReportBenefit {
  static constexpr const char* path = "/v1/report/benefit";
  using Reply = BenefitReport;

  Selection selection;
};

/// A group of jobs, and its share of all jobs and node-hours, from 0 to 1.
struct Share {
  std::size_t jobs = 0;
  double node_hours = 0;
  double job_share = 0;
  double node_hour_share = 0;
};

struct ReasonShare {
  std::string code;
  Share share;
};

struct MechanismCoverage {
  /// "lease", "suspect_tier", "rank_order" or "hints".
  std::string name;
  Share reached;
  /// Held back only by shadow mode or the control group; or, for the tier, by the site's not having chosen
  /// it.
  Share would_reach;
  /// The rest, by falling node-hours.
  std::vector<ReasonShare> reasons;
};

struct CoverageReport {
  /// The ended runs that the daemon saw.
  std::size_t jobs = 0;
  double node_hours = 0;
  /// Left out, since nothing was decided for them.
  std::size_t imported_jobs = 0;
  std::vector<MechanismCoverage> mechanisms;
};

struct ReportCoverage {
  static constexpr const char* path = "/v1/report/coverage";
  using Reply = CoverageReport;

  Selection selection;
};

struct JobComparison {
  std::string id;
  std::string other_id;
  double elapsed_seconds = 0;
  double other_elapsed_seconds = 0;
  Comparison comparison;
  /// As in JobCause.
  std::vector<FaultBrief> faults;
  std::vector<FaultBrief> other_faults;
};

struct CompareJobs {
  static constexpr const char* path = "/v1/job/compare";
  using Reply = JobComparison;

  std::string id;
  std::string other_id;
};

}  // namespace sadvise::protocol
