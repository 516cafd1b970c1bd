#pragma once

#include <optional>

#include "models/statistics/history.hpp"

namespace sadvise {

enum class BenefitFinding { not_enough_data, no_clear_difference, gain, loss };
constexpr auto names_of(BenefitFinding) {
  return std::array{"not_enough_data", "no_clear_difference", "gain", "loss"};
}

struct ArmCounts {
  std::size_t runs = 0;
  /// The completed runs that have a comparable run in the other arm. The estimates use only these.
  std::size_t compared = 0;
  /// Failed, cancelled or timed out.
  std::size_t unfinished = 0;
};

/// Treated runs against the control group. The intervals are of 95%, and absent with too little data.
struct Benefit {
  /// A gain is a shorter run time that waiting does not clearly undo.
  BenefitFinding finding = BenefitFinding::not_enough_data;
  ArmCounts treated;
  ArmCounts control;
  /// Treated over control: 0.95 is a gain of 5%. Steadier workloads weigh more.
  std::optional<Interval> run_time_ratio;
  /// The same, from submission to end.
  std::optional<Interval> turnaround_ratio;
  std::optional<Interval> added_wait_seconds;
};

/// The runs that started in [from, until), of one user or of all.
struct Selection {
  std::optional<UnixTime> from;
  std::optional<UnixTime> until;
  std::optional<std::string> user;

  bool contains(UnixTime time) const { return (!from || time >= *from) && (!until || time < *until); }
  bool admits(const std::string& owner) const { return !user || *user == owner; }
  bool admits(const RunLog& log, const LoggedRun& run) const {
    return contains(run.started_at) && admits(log.workloads()[run.workload].user);
  }
};

/// Compares within each workload. The intervals rest on the random choice of the control group alone.
Benefit measure_benefit(const History& history, const Selection& selection = {});

/// The suspect tier acts on every job, so it can only be compared with the time when it was off. That is an
/// estimate through the fitted slowdowns, not a measurement.
struct TierBenefit {
  /// The runs with the tier and without it, counted from the start of the first slow period of any node.
  std::size_t runs_with = 0;
  std::size_t runs_without = 0;
  /// The shares of those runs that used slow hardware.
  double exposed_with = 0;
  double exposed_without = 0;
  /// With over without. Nothing with too little data.
  std::optional<Interval> run_time_ratio;
};

TierBenefit estimate_tier_benefit(const History& history, const Selection& selection = {});

}  // namespace sadvise
