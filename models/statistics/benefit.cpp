#include "models/statistics/benefit.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "models/statistics/sample.hpp"

namespace sadvise {
namespace {

/// Minimum sample sizes, chosen by judgement: with fewer, an interval is too unreliable to report. The tier
/// needs more because its effect is 0 in most runs, and so is far from normal.
constexpr std::size_t min_runs_in_arm = 5;
constexpr std::size_t min_tier_runs = 30;
/// A stratum's variance of log time starts as if two runs had shown this much, so that two equal runs do not
/// outweigh the rest. Chosen by judgement, as a run-to-run noise of 5%.
constexpr double prior_variance = 0.05 * 0.05;

using Stratum = std::vector<const LoggedRun*>;

enum class Weights { by_steadiness, equal };

/// Treated minus control, with the exact variance that this has when the arms are shuffled within each
/// stratum. Neither the strata nor their weights depend on the arms.
template <class Function>
Interval difference(const std::vector<Stratum>& strata, Weights weights, double degrees_of_freedom,
                    Function value_of) {
  double sum = 0;
  double variance = 0;
  double total_weight = 0;
  for (const Stratum& stratum : strata) {
    const double count = stratum.size();
    double average = 0;
    for (const LoggedRun* run : stratum) average += value_of(*run) / count;
    double squares = 0;
    double treated = 0;
    double treated_excess = 0;
    for (const LoggedRun* run : stratum) {
      const double excess = value_of(*run) - average;
      squares += excess * excess;
      if (run->arm != Arm::treated) continue;
      ++treated;
      treated_excess += excess;
    }
    const double weight = weights == Weights::equal ? 1 : (count + 1) / (squares + 2 * prior_variance);
    const double balance = treated * (count - treated) / count;
    sum += weight * treated_excess;
    variance += weight * weight * balance * squares / (count - 1);
    total_weight += weight * balance;
  }
  const double error = std::sqrt(variance) / total_weight;
  return Interval::around(sum / total_weight, student_t(comparison_confidence, degrees_of_freedom) * error);
}

/// Counts the runs of each arm, and returns the groups of comparable runs (one workload and epoch) that hold
/// both arms.
std::vector<Stratum> stratify(const History& history, const Selection& selection, Benefit& benefit) {
  std::map<std::pair<std::uint32_t, std::optional<std::uint32_t>>, Stratum> by_work;
  for (RunIndex index = 0; index < history.log().runs().size(); ++index) {
    const LoggedRun& run = history.log().runs()[index];
    if (run.arm == Arm::not_eligible || !selection.admits(history.log(), run)) continue;
    ArmCounts& counts = run.arm == Arm::treated ? benefit.treated : benefit.control;
    ++counts.runs;
    if (run.ending == Ending::completed) {
      by_work[{run.workload, history.breakdowns()[index].epoch}].push_back(&run);
    } else {
      ++counts.unfinished;
    }
  }
  std::vector<Stratum> strata;
  for (auto& [work, stratum] : by_work) {
    const Workload* workload = history.find_workload(history.log().workloads()[work.first]);
    if (!work.second && workload != nullptr && workload->kind == WorkloadKind::fills_time_limit) continue;
    const std::size_t treated = std::ranges::count(stratum, Arm::treated, &LoggedRun::arm);
    if (treated == 0 || treated == stratum.size()) continue;
    benefit.treated.compared += treated;
    benefit.control.compared += stratum.size() - treated;
    strata.push_back(std::move(stratum));
  }
  return strata;
}

}  // namespace

Benefit measure_benefit(const History& history, const Selection& selection) {
  Benefit benefit;
  const std::vector<Stratum> strata = stratify(history, selection, benefit);
  const std::size_t smaller_arm = std::min(benefit.treated.compared, benefit.control.compared);
  if (smaller_arm < min_runs_in_arm) return benefit;

  const double freedom = smaller_arm - 1;
  const Interval run_time = difference(strata, Weights::by_steadiness, freedom,
                                       [](const LoggedRun& run) { return run.log_seconds(); });
  const Interval turnaround = difference(strata, Weights::by_steadiness, freedom, [](const LoggedRun& run) {
    return std::log(std::exp(run.log_seconds()) + run.wait_seconds);
  });
  benefit.run_time_ratio = run_time.exponential();
  benefit.turnaround_ratio = turnaround.exponential();
  benefit.added_wait_seconds =
      difference(strata, Weights::equal, freedom, [](const LoggedRun& run) { return run.wait_seconds; });
  if (run_time.low > 0 || turnaround.low > 0) {
    benefit.finding = BenefitFinding::loss;
  } else {
    benefit.finding = run_time.high < 0 ? BenefitFinding::gain : BenefitFinding::no_clear_difference;
  }
  return benefit;
}

TierBenefit estimate_tier_benefit(const History& history, const Selection& selection) {
  UnixTime first_fault = std::numeric_limits<UnixTime>::max();
  for (const Health& node : history.nodes()) {
    if (!node.slow_periods.empty())
      first_fault = std::min(first_fault, node.slow_periods.front().first_slow_at);
  }
  std::vector<double> with;
  std::vector<double> without;
  for (RunIndex index = 0; index < history.log().runs().size(); ++index) {
    const LoggedRun& run = history.log().runs()[index];
    const Breakdown& breakdown = history.breakdowns()[index];
    if (!breakdown.epoch || run.started_at < first_fault || !selection.admits(history.log(), run)) continue;
    (run.suspect_tier ? with : without).push_back(breakdown.hardware_effect);
  }
  const auto exposed = [](const std::vector<double>& effects) {
    return effects.empty() ? 0 : 1 - 1.0 * std::ranges::count(effects, 0) / effects.size();
  };
  TierBenefit benefit{with.size(), without.size(), exposed(with), exposed(without)};
  if (std::min(with.size(), without.size()) < min_tier_runs) return benefit;
  const Estimate on = mean(with);
  const Estimate off = mean(without);
  const double critical_t = student_t(comparison_confidence, std::min(with.size(), without.size()) - 1);
  benefit.run_time_ratio =
      Interval::around(on.value - off.value, critical_t * std::hypot(on.uncertainty, off.uncertainty))
          .exponential();
  return benefit;
}

}  // namespace sadvise
