#include "models/statistics/attribution.hpp"

#include <algorithm>
#include <limits>

#include "models/statistics/baseline.hpp"
#include "models/statistics/parts.hpp"

namespace sadvise {
namespace {

// The constants below were chosen by judgement, for the reason given with each. `./run bench history`
// measures the detection rate and the false alarms that they give together.

/// Rounds of fitting the baselines and the faults in turn. The limit bounds the time of a fit.
constexpr int passes = 3;
/// Factors on run time. A smaller slowdown than the first is not worth avoiding a node for. A part is healthy
/// if at least `min_healthy_runs` runs rule out the second.
constexpr double min_suspect_slowdown = 1.05;
constexpr double max_healthy_slowdown = 1.1;
constexpr std::size_t min_healthy_runs = 3;

/// How far one run's log time lies from the mean of its epoch, with the network's effect taken out.
struct RunResidual {
  float deviation = 0;
  float variance = 0;
  float weight = 0;
  /// The number of runs that its epoch was fitted to, and the epoch's index over all cohorts.
  std::uint32_t epoch_runs = 0;
  std::uint32_t epoch = 0;
  /// How many of the detected faults cover this run.
  std::uint32_t faults = 0;
};

struct Effect {
  std::size_t runs = 0;
  /// The mean and the variance that a part adds to the logarithm of a run's time.
  Estimate mean;
  Estimate variance;

  Interval slowdown() const {
    return Interval::around(mean.value, default_standard_errors * mean.uncertainty).exponential();
  }

  Interval spread() const {
    const Interval squared = Interval::around(variance.value, default_standard_errors * variance.uncertainty);
    const auto root = [](double value) { return std::sqrt(std::max(0.0, value)); };
    return {root(squared.value), root(squared.low), root(squared.high)};
  }
};

std::vector<bool> comparable_runs(const RunLog& log, const std::vector<Cohort>& cohorts) {
  std::vector<bool> comparable(log.runs().size());
  for (const Cohort& cohort : cohorts) {
    for (const RunOutcome& outcome : cohort.outcomes) comparable[outcome.run] = true;
  }
  return comparable;
}

class Attributor {
 public:
  Attributor(const RunLog& log, const RunLocations& locations, const Cluster* cluster, const Resets& resets,
             std::vector<Cohort>& cohorts)
      : log_(log),
        cohorts_(cohorts),
        parts_(log, locations, cluster, resets, comparable_runs(log, cohorts)),
        evidence_(log.runs().size()),
        residuals_(log.runs().size()) {}

  Attribution run() {
    BaselineFitter fitter(log_);
    for (int pass = 0; pass < passes && (pass == 0 || !faults_.empty()); ++pass) {
      for (Cohort& cohort : cohorts_) {
        fitter.fit(cohort, true);
        for (const RunOutcome& outcome : cohort.outcomes)
          evidence_[outcome.run] = evidence_of(cohort, outcome);
      }
      faults_ = parts_.find_faults(evidence_);
      update_residuals();
      set_hardware_effects();
    }
    for (Cohort& cohort : cohorts_) fitter.fit(cohort, false);
    update_residuals();
    return report();
  }

 private:
  void update_residuals() {
    std::uint32_t epochs = 0;
    for (const Cohort& cohort : cohorts_) {
      for (const RunOutcome& outcome : cohort.outcomes) {
        const Epoch& epoch = cohort.epochs[outcome.epoch];
        residuals_[outcome.run] = {
            .deviation =
                static_cast<float>(outcome.log_seconds - outcome.network_effect - epoch.baseline.mean),
            .variance = static_cast<float>(epoch.baseline.total_scale * epoch.baseline.total_scale),
            .weight = outcome.weight,
            .epoch_runs = static_cast<std::uint32_t>(epoch.fitted_runs),
            .epoch = epochs + outcome.epoch};
      }
      epochs += cohort.epochs.size();
    }
    runs_in_epoch_ = IndexCounter(epochs);
    for (const DetectedFault& fault : faults_) {
      for (const RunIndex run : parts_.runs_of(fault.best())) ++residuals_[run].faults;
    }
  }

  /// The weighted mean and the excess variance of the runs' residuals, with outliers clipped. A run counts
  /// for less the more of its own epoch these runs make up, because it is then compared mostly with itself.
  /// So a node that is in every run of a workload gets no information from that workload.
  std::optional<Effect> effect_on(const std::vector<RunResidual>& runs, const Severity& severity) {
    runs_in_epoch_.clear();
    for (const RunResidual& run : runs) {
      if (run.faults == 0) runs_in_epoch_.add({&run.epoch, 1});
    }
    const double fault_variance = severity.scale() * severity.scale();
    const auto clipped = [&](const RunResidual& run) {
      const double clip_distance = 4 * std::sqrt(run.variance + fault_variance);
      return std::clamp<double>(run.deviation, -clip_distance, severity.size + clip_distance);
    };
    double sum = 0;
    double information = 0;
    for (const RunResidual& run : runs) {
      const double weight = run.weight / (run.variance + fault_variance);
      sum += weight * clipped(run);
      information += weight * std::max(0.0, 1 - 1.0 * runs_in_epoch_[run.epoch] / run.epoch_runs);
    }
    if (information < 1) return std::nullopt;

    Effect effect{.runs = runs.size(), .mean = {sum / information, 0}};
    double scatter = 0;
    double excess = 0;
    double excess_information = 0;
    for (const RunResidual& run : runs) {
      const double variance = run.variance + fault_variance;
      const double square = std::pow(clipped(run) - effect.mean.value, 2);
      scatter += square / variance / runs.size();
      excess += run.weight * (square - run.variance) / (variance * variance);
      excess_information += run.weight / (variance * variance);
    }
    scatter = std::max(1.0, scatter);
    effect.mean.uncertainty = std::sqrt(scatter / information);
    effect.variance = {excess / excess_information, scatter * std::sqrt(2 / excess_information)};
    return effect;
  }

  /// Estimated from the runs that no other fault covers if there are enough of them, and else from all.
  Effect effect_of(const FaultHypothesis& hypothesis) {
    std::vector<RunResidual> runs;
    for (const RunIndex run : parts_.runs_of(hypothesis)) runs.push_back(residuals_[run]);
    const auto shared = [](const RunResidual& run) { return run.faults > 1; };
    if (std::ranges::count_if(runs, shared) + min_healthy_runs <= runs.size()) std::erase_if(runs, shared);
    const Severity& severity = severities[hypothesis.severity];
    return effect_on(runs, severity).value_or(Effect{runs.size(), {severity.size, severity.size}});
  }

  void set_hardware_effects() {
    std::vector<float> effects(log_.runs().size());
    for (const DetectedFault& fault : faults_) {
      const auto effect = static_cast<float>(effect_of(fault.best()).mean.value);
      for (const RunIndex run : parts_.runs_of(fault.best())) effects[run] = std::max(effects[run], effect);
    }
    for (Cohort& cohort : cohorts_) {
      for (RunOutcome& outcome : cohort.outcomes) outcome.hardware_effect = effects[outcome.run];
    }
  }

  void add_slow_period(const Blame& blame, Health& health) {
    const Effect effect = effect_of(blame.hypothesis);
    const Interval slowdown = effect.slowdown();
    const bool is_confirmed = blame.is_confirmed() && slowdown.value >= min_suspect_slowdown;
    health.slow_periods.push_back({blame.first_at, blame.last_good_at, blame.cleared_at, slowdown,
                                   blame.probability, blame.alternatives, effect.runs, 0, is_confirmed});
    if (blame.cleared_at) return;
    if (is_confirmed) health.verdict = Verdict::suspect;
    health.is_in_doubt = health.verdict != Verdict::suspect;
    const double excess = slowdown.value - 1;
    if (health.slowdown && 1 + blame.probability * excess <= health.expected.value) return;
    health.runs = effect.runs;
    health.slowdown = slowdown;
    health.spread = effect.spread();
    if (!blame.is_corroborated) return;
    const double spread = health.spread->value * slowdown.value;
    health.expected = {
        1 + blame.probability * excess,
        std::sqrt(blame.probability * (spread * spread + (1 - blame.probability) * excess * excess))};
  }

  /// Sets the verdict of a part that is not slow now. It uses the runs since the part's last slow period,
  /// except those that any detected fault covers.
  void assess_part_without_fault(std::uint32_t part, Health& health) {
    UnixTime since = std::numeric_limits<UnixTime>::min();
    for (const SlowPeriod& period : health.slow_periods)
      since = std::max(since, period.cleared_at.value_or(since));
    std::vector<RunResidual> runs;
    for (const RunIndex run : parts_.runs_of(part)) {
      if (residuals_[run].faults > 0 || (!health.slow_periods.empty() && log_.runs()[run].started_at < since))
        continue;
      runs.push_back(residuals_[run]);
    }
    const auto effect = effect_on(runs, severities[0]);
    if (!effect) return;
    health.runs = effect->runs;
    health.slowdown = effect->slowdown();
    health.spread = effect->spread();
    if (health.runs >= min_healthy_runs && health.slowdown->high < max_healthy_slowdown) {
      health.verdict = Verdict::healthy;
    }
  }

  Attribution report() {
    std::vector<Health> healths(parts_.owners());
    for (const DetectedFault& fault : faults_) {
      for (const Blame& blame : parts_.apportion(fault, evidence_))
        add_slow_period(blame, healths[blame.owner]);
    }
    Attribution attribution;
    for (std::uint32_t owner = 0; owner < healths.size(); ++owner) {
      Health& health = healths[owner];
      health.name = parts_.name_of(owner);
      std::ranges::sort(health.slow_periods, {}, &SlowPeriod::first_slow_at);
      if (!health.slowdown) assess_part_without_fault(Parts::present_part(owner), health);
      (owner < log_.node_names().size() ? attribution.nodes : attribution.switches)
          .push_back(std::move(health));
    }
    return attribution;
  }

  const RunLog& log_;
  std::vector<Cohort>& cohorts_;
  Parts parts_;
  std::vector<Evidence> evidence_;
  std::vector<RunResidual> residuals_;
  IndexCounter runs_in_epoch_{0};
  std::vector<DetectedFault> faults_;
};

}  // namespace

Attribution attribute(const RunLog& log, const RunLocations& locations, const Cluster* cluster,
                      const Resets& resets, std::vector<Cohort>& cohorts) {
  return Attributor(log, locations, cluster, resets, cohorts).run();
}

}  // namespace sadvise
