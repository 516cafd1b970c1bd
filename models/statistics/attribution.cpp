#include "models/statistics/attribution.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "models/statistics/agreement.hpp"
#include "models/statistics/baseline.hpp"
#include "models/statistics/effect.hpp"
#include "models/statistics/failures.hpp"
#include "models/statistics/parts.hpp"
#include "models/statistics/sample.hpp"

namespace sadvise {
namespace {

// The constants below were chosen by judgement, for the reason given with each. `./run bench history_logs
// history` measures the detection rate and the false alarms that they give together.

/// Rounds of fitting the baselines and the faults in turn. The limit bounds the time of a fit.
constexpr int passes = 3;
/// Factors on run time. A smaller slowdown than the first is not worth avoiding a node for. A part is healthy
/// if at least `min_healthy_runs` runs rule out the second.
constexpr double min_suspect_slowdown = 1.05;
constexpr double max_healthy_slowdown = 1.1;
constexpr std::size_t min_healthy_runs = 3;
/// A part's past does not vouch for its present. So the later half of its runs must speak against this
/// severity, a slowdown of about 1.3, with a log-likelihood ratio of `min_clearing_log_ratio`.
constexpr std::size_t severity_to_rule_out = 8;
constexpr double min_clearing_log_ratio = 2;
/// Log-likelihood ratios for a fault in a part's latest runs: from the first on it is not healthy, and from
/// the second on it is in doubt.
constexpr double max_healthy_log_ratio = 3.5;
constexpr double min_doubtful_log_ratio = 7;
/// So that one odd run casts no doubt on all of its nodes.
constexpr float max_log_ratio_of_run = 2;

class Attributor {
 public:
  Attributor(const RunLog& log, const RunLocations& locations, const Cluster* cluster, const Resets& resets,
             CohortGrouping& grouping, const std::vector<bool>& is_new)
      : log_(log),
        grouping_(grouping),
        is_new_(is_new),
        adjustments_(log.runs().size()),
        contrasts_(weigh_runs(log, grouping.like_runs)),
        faults_of_run_(log.runs().size()),
        evidence_(log.runs().size()),
        runs_in_group_(grouping.like_runs.rows()) {
    weigh_evidence(std::vector<bool>(grouping.like_runs.rows(), true));
    std::vector<bool> compared(log.runs().size());
    for (RunIndex run = 0; run < compared.size(); ++run) compared[run] = contrasts_[run].has_reference();
    parts_.emplace(log, locations, cluster, resets, compared);
  }

  /// By owner.
  std::vector<Health> run() {
    for (int pass = 1;; ++pass) {
      faults_ = parts_->find_faults(evidence_);
      const std::vector<bool> changed = set_hardware_effects();
      if (pass == passes || std::ranges::count(changed, true) == 0) break;
      weigh_evidence(changed);
    }
    BaselineFitter fitter(log_);
    for (Cohort& cohort : grouping_.cohorts) fitter.fit(cohort, false);
    return report();
  }

 private:
  /// The baselines and contrasts are made again only for the groups that have `changed`.
  void weigh_evidence(const std::vector<bool>& changed) {
    BaselineFitter fitter(log_);
    std::vector<bool> sound(log_.runs().size());
    for (RunIndex run = 0; run < sound.size(); ++run) {
      sound[run] = faults_of_run_[run] == 0;
      adjustments_[run].is_tainted = !sound[run];
    }
    for (Cohort& cohort : grouping_.cohorts) {
      // Runs on one node use no network, and never have their own node among their neighbours.
      if (log_.workloads()[cohort.workload].nodes < 2 || !changed[contrasts_[cohort.outcomes[0].run].group])
        continue;
      fitter.fit(cohort, true);
      for (const RunOutcome& outcome : cohort.outcomes)
        adjustments_[outcome.run] = {outcome.network_effect, outcome.is_set_aside || !sound[outcome.run]};
    }
    contrast_runs(log_, grouping_.like_runs, changed, adjustments_, contrasts_);
    agreement_.emplace(contrasts_, sound);
    for (RunIndex run = 0; run < sound.size(); ++run)
      evidence_[run] = agreement_->evidence_of(contrasts_[run]);
  }

  RunOffset offset_of(RunIndex run, std::size_t severity) const {
    return {agreement_->offset_of(contrasts_[run], severity), contrasts_[run].weight,
            contrasts_[run].is_cut_short};
  }

  /// Estimated from the runs that no other fault covers if there are enough of them, and else from all.
  Effect effect_of(const FaultHypothesis& hypothesis) const {
    std::vector<RunOffset> all;
    std::vector<RunOffset> own;
    for (const RunIndex run : parts_->runs_of(hypothesis)) {
      if (!contrasts_[run].has_reference()) continue;
      all.push_back(offset_of(run, hypothesis.severity));
      if (faults_of_run_[run] <= 1) own.push_back(all.back());
    }
    const Severity& severity = severities[hypothesis.severity];
    const Effect assumed{.runs = all.size(), .mean = {severity.size, severity.scale()}};
    return estimate_effect(std::move(own.size() >= min_healthy_runs ? own : all), severity).value_or(assumed);
  }

  /// Returns, by group, whether other runs of it are now under a fault than before.
  std::vector<bool> set_hardware_effects() {
    const std::vector<std::uint8_t> before =
        std::exchange(faults_of_run_, std::vector<std::uint8_t>(evidence_.size()));
    for (const DetectedFault& fault : faults_) {
      for (const RunIndex run : parts_->runs_of(fault.best()))
        faults_of_run_[run] += faults_of_run_[run] < 2 ? 1 : 0;
    }
    std::vector<float> effects(log_.runs().size());
    for (const DetectedFault& fault : faults_) {
      const auto effect = static_cast<float>(effect_of(fault.best()).mean.value);
      for (const RunIndex run : parts_->runs_of(fault.best())) effects[run] = std::max(effects[run], effect);
    }
    for (Cohort& cohort : grouping_.cohorts) {
      for (RunOutcome& outcome : cohort.outcomes) outcome.hardware_effect = effects[outcome.run];
    }
    std::vector<bool> changed(grouping_.like_runs.rows());
    for (RunIndex run = 0; run < before.size(); ++run) {
      if ((before[run] > 0) != (faults_of_run_[run] > 0)) changed[contrasts_[run].group] = true;
    }
    return changed;
  }

  bool shows_in_one_node_runs(const FaultHypothesis& hypothesis) const {
    double log_ratio = 0;
    for (const RunIndex run : parts_->runs_of(hypothesis)) {
      if (log_.runs()[run].node_count == 1) log_ratio += evidence_[run][hypothesis.severity];
    }
    return log_ratio >= max_healthy_log_ratio;
  }

  void add_slow_period(const Blame& blame, Health& health) const {
    const Effect effect = effect_of(blame.hypothesis);
    const Interval slowdown = effect.slowdown();
    const bool is_confirmed = blame.is_confirmed() && slowdown.value >= min_suspect_slowdown;
    health.slow_periods.push_back({blame.first_at, blame.last_good_at, blame.cleared_at, slowdown,
                                   blame.probability, blame.alternatives, effect.runs, effect.timeouts,
                                   is_confirmed});
    if (blame.cleared_at) return;
    if (is_confirmed) health.verdict = Verdict::suspect;
    health.is_in_doubt = health.verdict != Verdict::suspect;
    if (is_confirmed && shows_in_one_node_runs(blame.hypothesis)) health.harms_one_node_jobs = true;
    const double excess = slowdown.value - 1;
    if (health.slowdown && 1 + blame.probability * excess <= health.expected.value) return;
    health.runs = effect.runs;
    health.slowdown = slowdown;
    health.spread = effect.spread();
    if (!blame.is_corroborated || excess <= 0) return;
    const double spread = health.spread->value * slowdown.value;
    health.expected = {
        1 + blame.probability * excess,
        std::sqrt(blame.probability * (spread * spread + (1 - blame.probability) * excess * excess))};
  }

  /// The highest log-likelihood ratio for a fault of 10% or more that began at any of the runs and lasts.
  double latest_log_ratio(const std::vector<RunIndex>& runs) const {
    Evidence open{};
    for (const RunIndex run : runs) {
      for (std::size_t severity = 0; severity < severities.size(); ++severity)
        open[severity] =
            std::max(0.0F, open[severity]) + std::min(max_log_ratio_of_run, evidence_[run][severity]);
    }
    double highest = 0;
    for (std::size_t severity = 0; severity < severities.size(); ++severity) {
      if (std::exp(severities[severity].size) > max_healthy_slowdown)
        highest = std::max<double>(highest, open[severity]);
    }
    return highest;
  }

  bool is_switch(std::uint32_t part) const { return parts_->owner(part) >= log_.node_names().size(); }

  /// The runs since the part's last slow period that can speak for it: no fault covers them, and they were
  /// not compared mostly with other runs on this very part.
  std::vector<RunIndex> witnesses_of(std::uint32_t part, const Health& health) {
    UnixTime since = std::numeric_limits<UnixTime>::min();
    for (const SlowPeriod& period : health.slow_periods)
      since = std::max(since, period.cleared_at.value_or(since));
    const RunIndex first =
        std::ranges::lower_bound(log_.runs(), since, {}, &LoggedRun::started_at) - log_.runs().begin();
    std::vector<RunIndex> runs;
    runs_in_group_.clear();
    const auto all_runs = parts_->runs_of(part);
    for (std::size_t position = 0; position < all_runs.size(); ++position) {
      // A part's runs lie far apart in memory, and the caller needs their evidence too.
      const RunIndex ahead = all_runs[std::min(position + 16, all_runs.size() - 1)];
      __builtin_prefetch(&contrasts_[ahead].group);
      __builtin_prefetch(&evidence_[ahead]);
      const RunIndex run = all_runs[position];
      runs_in_group_.add({&contrasts_[run].group, 1});
      if (!is_new_.empty() && !is_new_[run]) continue;
      if (faults_of_run_[run] == 0 && contrasts_[run].has_reference() && run >= first) runs.push_back(run);
    }
    std::erase_if(runs, [&](RunIndex run) {
      const Contrast& contrast = contrasts_[run];
      return (is_switch(part) || contrast.has_shared_nodes) &&
             runs_in_group_[contrast.group] > grouping_.like_runs[contrast.group].size() / 2;
    });
    return runs;
  }

  /// A leaf switch of a small cluster is in most runs, and so in most neighbours. Its runs are then set
  /// against the median of those without it. That gives a figure, but too rough a one for a verdict.
  void add_offsets_from_other_runs(std::uint32_t part, std::vector<RunOffset>& offsets) const {
    const auto own = parts_->runs_of(part);
    const auto is_sound = [&](RunIndex run) {
      return faults_of_run_[run] == 0 && contrasts_[run].has_reference() && !contrasts_[run].is_cut_short;
    };
    const auto log_seconds_of = [&](RunIndex run) {
      return log_.runs()[run].log_seconds() - adjustments_[run].network_effect;
    };
    for (const std::uint32_t group : runs_in_group_.seen()) {
      const auto runs = grouping_.like_runs[group];
      if (runs_in_group_[group] <= runs.size() / 2) continue;
      std::vector<RunIndex> with;
      std::vector<double> without;
      for (const RunIndex run : runs) {
        if (!is_sound(run)) continue;
        std::ranges::binary_search(own, run) ? with.push_back(run) : without.push_back(log_seconds_of(run));
      }
      if (without.size() < min_healthy_runs) continue;
      const double share_without = static_cast<double>(without.size()) / runs.size();
      const double usual = median(std::move(without));
      for (const RunIndex run : with) {
        RunOffset& each = offsets.emplace_back(offset_of(run, 0));
        each.offset.value = log_seconds_of(run) - usual;
        each.weight *= share_without;
      }
    }
  }

  void assess_part_without_fault(std::uint32_t part, Health& health) {
    const std::vector<RunIndex> runs = witnesses_of(part, health);
    std::vector<RunOffset> offsets;
    double later_log_ratio = 0;
    for (std::size_t position = 0; position < runs.size(); ++position) {
      if (!contrasts_[runs[position]].is_cut_short) offsets.push_back(offset_of(runs[position], 0));
      if (position >= runs.size() / 2) later_log_ratio += evidence_[runs[position]][severity_to_rule_out];
    }
    if (offsets.empty() && is_switch(part) && health.slow_periods.empty() && is_new_.empty())
      add_offsets_from_other_runs(part, offsets);
    const double log_ratio = latest_log_ratio(runs);
    health.is_in_doubt = log_ratio >= min_doubtful_log_ratio;
    const auto effect = estimate_effect(std::move(offsets), severities[0]);
    if (!effect) return;
    health.runs = effect->runs;
    health.slowdown = effect->slowdown();
    health.spread = effect->spread();
    if (health.runs < min_healthy_runs) return;
    health.is_in_doubt = health.is_in_doubt || health.slowdown->low > max_healthy_slowdown;
    if (health.slowdown->high < max_healthy_slowdown && later_log_ratio <= -min_clearing_log_ratio &&
        log_ratio < max_healthy_log_ratio) {
      health.verdict = Verdict::healthy;
    }
  }

  std::vector<Health> report() {
    std::vector<Health> healths(parts_->owners());
    for (const DetectedFault& fault : faults_) {
      for (const Blame& blame : parts_->apportion(fault, evidence_))
        add_slow_period(blame, healths[blame.owner]);
    }
    for (std::uint32_t owner = 0; owner < healths.size(); ++owner) {
      Health& health = healths[owner];
      health.name = parts_->name_of(owner);
      std::ranges::sort(health.slow_periods, {}, &SlowPeriod::first_slow_at);
      if (!health.slowdown) assess_part_without_fault(Parts::present_part(owner), health);
    }
    return healths;
  }

  const RunLog& log_;
  CohortGrouping& grouping_;
  /// These are by run.
  const std::vector<bool>& is_new_;
  std::vector<RunAdjustment> adjustments_;
  std::vector<Contrast> contrasts_;
  /// How many of the detected faults cover it, counted up to two.
  std::vector<std::uint8_t> faults_of_run_;
  std::vector<Evidence> evidence_;

  IndexCounter runs_in_group_;
  std::optional<Agreement> agreement_;
  std::optional<Parts> parts_;
  std::vector<DetectedFault> faults_;
};

}  // namespace

Attribution attribute(const RunLog& log, const RunLocations& locations, const Cluster* cluster,
                      const Resets& resets, CohortGrouping& grouping, const std::vector<bool>& is_new) {
  std::vector<Health> healths = Attributor(log, locations, cluster, resets, grouping, is_new).run();
  add_failures(log, locations, cluster, resets, healths);
  const auto first_switch = healths.begin() + static_cast<std::ptrdiff_t>(log.node_names().size());
  return {{std::move_iterator(healths.begin()), std::move_iterator(first_switch)},
          {std::move_iterator(first_switch), std::move_iterator(healths.end())}};
}

}  // namespace sadvise
