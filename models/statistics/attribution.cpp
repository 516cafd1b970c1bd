#include "models/statistics/attribution.hpp"

#include <algorithm>
#include <limits>
#include <string_view>

#include "models/statistics/baseline.hpp"
#include "models/statistics/fault_search.hpp"

namespace sadvise {
namespace {

// The constants below were chosen by judgement, for the reason given with each. `./run bench history`
// measures the detection rate and the false alarms that they give together.

/// Rounds of fitting the baselines and the faults in turn. The limit bounds the time of a fit.
constexpr int passes = 3;
/// A suspect is avoided by every job, so it must very probably be the cause.
constexpr double min_suspect_probability = 0.9;
/// A part that is less likely than this to be the cause of a fault is left out of the report.
constexpr double min_named_probability = 0.02;
/// Factors on run time. A smaller slowdown than the first is not worth avoiding a node for. A part is healthy
/// if at least `min_healthy_runs` runs rule out the second.
constexpr double min_suspect_slowdown = 1.05;
constexpr double max_healthy_slowdown = 1.1;
constexpr std::size_t min_healthy_runs = 3;
/// A log-likelihood ratio. By Markov's inequality, runs on a healthy part reach it with a chance of at most
/// e^-3, about 1 in 20.
constexpr double min_corroborating_log_ratio = 3;

/// Gives one index to each part that can be slow: each node, each node as it was before its last reset, each
/// switch, and each leaf's uplinks.
struct PartNumbering {
  std::uint32_t nodes = 0;
  std::uint32_t switches = 0;

  std::uint32_t before_reset(std::uint32_t node) const { return nodes + node; }
  std::uint32_t of_switch(SwitchId id) const { return 2 * nodes + id; }
  std::uint32_t of_uplinks(SwitchId id) const { return of_switch(id) + switches; }
  std::uint32_t count() const { return of_uplinks(switches); }
  /// Uplinks are reported as their switch.
  std::uint32_t owner(std::uint32_t part) const { return part >= of_uplinks(0) ? part - switches : part; }
};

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

bool has_one_user(const RunLog& log) {
  return std::ranges::all_of(log.runs(), [&](const LoggedRun& run) {
    return log.workloads()[run.workload].user == log.workloads()[0].user;
  });
}

class Attributor {
 public:
  Attributor(const RunLog& log, const RunLocations& locations, const Cluster* cluster, const Resets& resets,
             std::vector<Cohort>& cohorts)
      : log_(log),
        cluster_(cluster),
        cohorts_(cohorts),
        parts_{static_cast<std::uint32_t>(log.node_names().size()),
               static_cast<std::uint32_t>(cluster != nullptr ? cluster->switches().size() : 0)},
        evidence_(log.runs().size()),
        residuals_(log.runs().size()),
        has_one_user_(has_one_user(log)) {
    list_parts(locations, resets);
  }

  Attribution run() {
    BaselineFitter fitter(log_);
    for (int pass = 0; pass < passes && (pass == 0 || !faults_.empty()); ++pass) {
      for (Cohort& cohort : cohorts_) {
        fitter.fit(cohort, true);
        for (const RunOutcome& outcome : cohort.outcomes)
          evidence_[outcome.run] = evidence_of(cohort, outcome);
      }
      faults_ = find_faults(evidence_, parts_of_run_, runs_of_part_, parts_.of_switch(0));
      update_residuals();
      set_hardware_effects();
    }
    for (Cohort& cohort : cohorts_) fitter.fit(cohort, false);
    update_residuals();
    return report();
  }

 private:
  void list_parts(const RunLocations& locations, const Resets& resets) {
    std::vector<UnixTime> reset_at(parts_.nodes, std::numeric_limits<UnixTime>::min());
    for (const auto& [name, time] : resets) {
      if (const auto node = log_.node_names().find(name)) reset_at[*node] = time;
    }
    // A switch that is alone on its level is skipped: its slowness cannot be told from the normal cost of a
    // longer route.
    std::map<std::uint32_t, std::size_t> switches_on_level;
    for (SwitchId id = 0; id < parts_.switches; ++id) ++switches_on_level[cluster_->switches()[id].level];
    std::vector<bool> comparable(log_.runs().size());
    for (const Cohort& cohort : cohorts_) {
      for (const RunOutcome& outcome : cohort.outcomes) comparable[outcome.run] = true;
    }

    for (RunIndex index = 0; index < comparable.size(); parts_of_run_.end_row(), ++index) {
      if (!comparable[index]) continue;
      const LoggedRun& run = log_.runs()[index];
      for (const std::uint32_t node : log_.nodes_of(run)) {
        parts_of_run_.push(run.started_at < reset_at[node] ? parts_.before_reset(node) : node);
      }
      for (const SwitchId id : locations.switches[index]) {
        const std::uint32_t level = cluster_->switches()[id].level;
        if (switches_on_level[level] < 2) continue;
        parts_of_run_.push(parts_.of_switch(id));
        if (level == 0 && locations.footprints[index].leaf_switches > 1)
          parts_of_run_.push(parts_.of_uplinks(id));
      }
    }
    runs_of_part_ = parts_of_run_.transposed(parts_.count());
  }

  std::span<const RunIndex> runs_of(const FaultHypothesis& hypothesis) const {
    return runs_of_part_[hypothesis.part].subspan(hypothesis.begin, hypothesis.end - hypothesis.begin);
  }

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
      for (const RunIndex run : runs_of(fault.best())) ++residuals_[run].faults;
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
    for (const RunIndex run : runs_of(hypothesis)) runs.push_back(residuals_[run]);
    const auto shared = [](const RunResidual& run) { return run.faults > 1; };
    if (std::ranges::count_if(runs, shared) + min_healthy_runs <= runs.size()) std::erase_if(runs, shared);
    const Severity& severity = severities[hypothesis.severity];
    return effect_on(runs, severity).value_or(Effect{runs.size(), {severity.size, severity.size}});
  }

  void set_hardware_effects() {
    std::vector<float> effects(log_.runs().size());
    for (const DetectedFault& fault : faults_) {
      const auto effect = static_cast<float>(effect_of(fault.best()).mean.value);
      for (const RunIndex run : runs_of(fault.best())) effects[run] = std::max(effects[run], effect);
    }
    for (Cohort& cohort : cohorts_) {
      for (RunOutcome& outcome : cohort.outcomes) outcome.hardware_effect = effects[outcome.run];
    }
  }

  std::string name_of_part(std::uint32_t owner) const {
    return owner < parts_.of_switch(0) ? log_.node_names()[owner % parts_.nodes]
                                       : cluster_->switches()[owner - parts_.of_switch(0)].name;
  }

  /// Any user can make their own jobs slow on a node of their choice, and so turn everyone's jobs away from
  /// it. So the evidence for a fault must still be strong without the user who contributes most of it, unless
  /// that user is root or the log has no other.
  bool is_corroborated(const FaultHypothesis& hypothesis) const {
    if (has_one_user_) return true;
    std::map<std::string_view, double> by_user;
    double total = 0;
    for (const RunIndex run : runs_of(hypothesis)) {
      by_user[log_.workloads()[log_.runs()[run].workload].user] += evidence_[run][hypothesis.severity];
      total += evidence_[run][hypothesis.severity];
    }
    const auto& [user, own] =
        *std::ranges::max_element(by_user, {}, [](const auto& entry) { return entry.second; });
    return user == "root" || total - own >= min_corroborating_log_ratio;
  }

  void add_slow_period(const FaultHypothesis& hypothesis, SlowPeriod period, Health& health) {
    const auto runs = runs_of_part_[hypothesis.part];
    const auto start_of = [&](std::size_t position) { return log_.runs()[runs[position]].started_at; };
    const Effect effect = effect_of(hypothesis);
    period.slowdown = effect.slowdown();
    period.first_slow_at = start_of(hypothesis.begin);
    if (hypothesis.begin > 0) period.last_good_at = start_of(hypothesis.begin - 1);
    if (hypothesis.end < runs.size()) period.cleared_at = start_of(hypothesis.end);
    health.slow_periods.push_back(period);

    const double excess = period.slowdown.value - 1;
    if (period.cleared_at || 1 + period.probability * excess <= health.expected.value) return;
    health.runs = effect.runs;
    health.slowdown = period.slowdown;
    health.spread = effect.spread();
    if (!is_corroborated(hypothesis)) return;
    const double spread = health.spread->value * period.slowdown.value;
    health.expected = {
        1 + period.probability * excess,
        std::sqrt(period.probability * (spread * spread + (1 - period.probability) * excess * excess))};
    const bool is_probable = period.probability >= min_suspect_probability;
    health.verdict =
        is_probable && period.slowdown.value >= min_suspect_slowdown ? Verdict::suspect : Verdict::unknown;
  }

  /// Divides the probability of a fault among its candidate parts in proportion to their Bayes factors, and
  /// records a slow period for each likely one.
  void apportion_fault(const DetectedFault& fault, std::vector<Health>& healths) {
    const auto odds = [&](const FaultHypothesis& hypothesis) {
      return std::exp(hypothesis.log_bayes_factor - fault.best().log_bayes_factor);
    };
    double total = 0;
    for (const FaultHypothesis& hypothesis : fault.candidates) total += odds(hypothesis);
    std::map<std::uint32_t, std::pair<const FaultHypothesis*, double>> by_owner;
    for (const FaultHypothesis& hypothesis : fault.candidates) {
      by_owner.try_emplace(parts_.owner(hypothesis.part), &hypothesis, 0).first->second.second +=
          odds(hypothesis) / total;
    }
    std::erase_if(by_owner, [](const auto& entry) { return entry.second.second < min_named_probability; });
    for (const auto& [owner, share] : by_owner) {
      SlowPeriod period{.probability = share.second};
      for (const auto& other : by_owner) {
        if (other.first != owner) period.alternatives.push_back(name_of_part(other.first));
      }
      add_slow_period(*share.first, std::move(period), healths[owner]);
    }
  }

  /// Sets the verdict of a part that is not slow now. It uses the runs since the part's last slow period,
  /// except those that any detected fault covers.
  void assess_part_without_fault(std::uint32_t part, Health& health) {
    UnixTime since = std::numeric_limits<UnixTime>::min();
    for (const SlowPeriod& period : health.slow_periods)
      since = std::max(since, period.cleared_at.value_or(since));
    std::vector<RunResidual> runs;
    for (const RunIndex run : runs_of_part_[part]) {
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
    std::vector<Health> healths(parts_.of_uplinks(0));
    for (const DetectedFault& fault : faults_) apportion_fault(fault, healths);
    const auto finished = [&](std::uint32_t part) {
      Health& health = healths[part];
      health.name = name_of_part(part);
      std::ranges::sort(health.slow_periods, {}, &SlowPeriod::first_slow_at);
      if (!health.slowdown) assess_part_without_fault(part, health);
      return std::move(health);
    };
    Attribution attribution;
    for (std::uint32_t node = 0; node < parts_.nodes; ++node) attribution.nodes.push_back(finished(node));
    for (SwitchId id = 0; id < parts_.switches; ++id)
      attribution.switches.push_back(finished(parts_.of_switch(id)));
    return attribution;
  }

  const RunLog& log_;
  const Cluster* cluster_;
  std::vector<Cohort>& cohorts_;
  PartNumbering parts_;
  IndexRows parts_of_run_;
  IndexRows runs_of_part_;
  std::vector<Evidence> evidence_;
  std::vector<RunResidual> residuals_;
  bool has_one_user_;
  IndexCounter runs_in_epoch_{0};
  std::vector<DetectedFault> faults_;
};

}  // namespace

Attribution attribute(const RunLog& log, const RunLocations& locations, const Cluster* cluster,
                      const Resets& resets, std::vector<Cohort>& cohorts) {
  return Attributor(log, locations, cluster, resets, cohorts).run();
}

}  // namespace sadvise
