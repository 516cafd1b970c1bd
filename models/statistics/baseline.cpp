#include "models/statistics/baseline.hpp"

#include <algorithm>
#include <cmath>

namespace sadvise {
namespace {

// The constants below were chosen by judgement. `./run bench history` checks them together.

/// Limits the refits of one cohort.
constexpr int max_nodes_set_aside = 3;
/// Significance levels for a node's coincidence with the slow runs, corrected for the number of nodes tested.
/// The second is for a node that is in every slow run. It is looser so that a small cohort can reach it.
constexpr double chance_of_coincidence = 0.01;
constexpr double chance_of_full_coincidence = 0.2;

/// With fewer runs, two slopes would mostly fit noise.
constexpr std::size_t min_runs_for_slopes = 10;
/// The prior standard deviation of a slope, in log time for one hop or for one job that shares a link. It
/// assumes that such effects are of the order of 10%.
constexpr double slope_prior = 0.1;

double log_choose(double all, double some) {
  int sign = 0;
  return lgamma_r(all + 1, &sign) - lgamma_r(some + 1, &sign) - lgamma_r(all - some + 1, &sign);
}

/// Fisher's exact test: the chance that `slow` of `all` runs include `both` or more of a node's `on_node`
/// runs.
double chance_of_overlap(double all, double slow, double on_node, double both) {
  double term =
      std::exp(log_choose(on_node, both) + log_choose(all - on_node, slow - both) - log_choose(all, slow));
  double chance = 0;
  for (; term > 1e-6 * chance; ++both) {
    chance += term;
    term *= (on_node - both) * (slow - both) / ((both + 1) * (all - on_node - slow + both + 1));
  }
  return chance;
}

/// Indexes of the runs that used no slow part, if they are at least three and a fifth of all; else of all
/// runs. They are preferred because a hardware effect is only an average, and corrects no single run exactly.
std::vector<std::size_t> members_to_fit(const Cohort& cohort) {
  std::vector<std::size_t> members;
  for (std::size_t index = 0; index < cohort.outcomes.size(); ++index) {
    if (cohort.outcomes[index].hardware_effect == 0) members.push_back(index);
  }
  if (members.size() >= 3 && 5 * members.size() >= cohort.outcomes.size()) return members;
  members.resize(cohort.outcomes.size());
  std::iota(members.begin(), members.end(), 0);
  return members;
}

struct SlopeFit {
  double hops = 0;
  double sharing = 0;
  /// Chi-squared with two degrees of freedom, if the residuals have no slope left.
  double significance = 0;
};

/// One step of ridge regression from the cohort's present slopes.
template <class Residual>
SlopeFit refine_slopes(const Cohort& cohort, const std::vector<std::size_t>& members, Residual residual_of) {
  constexpr double ridge = 1 / (slope_prior * slope_prior);
  double hops_hops = ridge;
  double sharing_sharing = ridge;
  double hops_sharing = 0;
  double hops_residual = -ridge * cohort.hops.per_unit;
  double sharing_residual = -ridge * cohort.sharing.per_unit;
  for (const std::size_t member : members) {
    const RunOutcome& outcome = cohort.outcomes[member];
    const Estimate residual = residual_of(outcome, cohort.baseline(outcome));
    const double standard = std::clamp(residual.value / residual.uncertainty, -3.0, 3.0);
    const double hops = (outcome.footprint.hops - cohort.hops.average) / residual.uncertainty;
    const double sharing = (outcome.footprint.sharing - cohort.sharing.average) / residual.uncertainty;
    hops_hops += hops * hops;
    sharing_sharing += sharing * sharing;
    hops_sharing += hops * sharing;
    hops_residual += hops * standard;
    sharing_residual += sharing * standard;
  }
  const double determinant = hops_hops * sharing_sharing - hops_sharing * hops_sharing;
  const double hops = (sharing_sharing * hops_residual - hops_sharing * sharing_residual) / determinant;
  const double sharing = (hops_hops * sharing_residual - hops_sharing * hops_residual) / determinant;
  return {cohort.hops.per_unit + hops, cohort.sharing.per_unit + sharing,
          hops * hops_residual + sharing * sharing_residual};
}

/// Returns whether there was anything to fit.
bool fit_slopes(Cohort& cohort, const std::vector<std::size_t>& members) {
  if (members.size() < min_runs_for_slopes) return false;
  double hops = 0;
  double sharing = 0;
  for (const std::size_t member : members) {
    hops += cohort.outcomes[member].footprint.hops;
    sharing += cohort.outcomes[member].footprint.sharing;
  }
  if (hops == 0) return false;
  cohort.hops.average = hops / members.size();
  cohort.sharing.average = sharing / members.size();

  // A strong network effect splits the runs into separate levels, and no slope is left within a level. So the
  // slopes are first fitted against the overall mean, and only if that is not significant against each run's
  // nearest level. A chi-squared of 14 with two degrees of freedom is p = 0.001.
  SlopeFit fit = refine_slopes(cohort, members, [](const RunOutcome& outcome, const Levels& baseline) {
    return Estimate{outcome.adjusted() - baseline.mean, baseline.total_scale};
  });
  if (fit.significance < 14) {
    fit = refine_slopes(cohort, members, [](const RunOutcome& outcome, const Levels& baseline) {
      return Estimate{outcome.adjusted() - baseline.nearest(outcome.adjusted()), baseline.scale};
    });
  }
  cohort.hops.per_unit = fit.hops;
  cohort.sharing.per_unit = fit.sharing;
  for (RunOutcome& outcome : cohort.outcomes) {
    outcome.network_effect =
        cohort.hops.at(outcome.footprint.hops) + cohort.sharing.at(outcome.footprint.sharing);
  }
  return true;
}

}  // namespace

BaselineFitter::BaselineFitter(const RunLog& log)
    : log_(log), in_slow_(log.node_names().size()), in_all_(log.node_names().size()) {}

void BaselineFitter::fit(Cohort& cohort, bool exclude_suspect_runs) {
  for (RunOutcome& outcome : cohort.outcomes) outcome.is_set_aside = false;
  Members members = members_to_fit(cohort);
  fit_epochs(cohort, members);
  for (int round = 0; exclude_suspect_runs && round < max_nodes_set_aside; ++round) {
    if (!set_aside_one_node(cohort, members)) break;
    fit_epochs(cohort, members);
  }
  if (fit_slopes(cohort, members)) fit_epochs(cohort, members);
}

void BaselineFitter::fit_epochs(Cohort& cohort, const Members& members) const {
  std::vector<double> series;
  series.reserve(members.size());
  for (const std::size_t member : members) series.push_back(cohort.outcomes[member].adjusted());
  std::vector<std::size_t> ends = find_shifts(series, cohort.min_scale);
  ends.push_back(series.size());

  cohort.epochs.clear();
  std::size_t begin = 0;
  for (const std::size_t end : ends) {
    Epoch epoch{.begin = begin == 0 ? 0 : members[begin],
                .end = end == members.size() ? cohort.outcomes.size() : members[end],
                .fitted_runs = end - begin,
                .baseline = find_levels({series.begin() + begin, series.begin() + end}, cohort.min_scale)};
    for (std::size_t index = epoch.begin; index < epoch.end; ++index) {
      cohort.outcomes[index].epoch = cohort.epochs.size();
    }
    cohort.epochs.push_back(std::move(epoch));
    begin = end;
  }
}

bool BaselineFitter::set_aside_one_node(Cohort& cohort, Members& members) {
  const auto set_aside = [&](std::span<const std::size_t> slow, std::span<const std::size_t> fast,
                             bool exact) {
    const auto node = node_explaining_slow_runs(cohort, slow, fast, exact);
    if (!node) return false;
    for (const std::size_t member : slow)
      cohort.outcomes[member].is_set_aside = std::ranges::binary_search(nodes_of(cohort, member), *node);
    std::erase_if(members, [&](std::size_t member) { return cohort.outcomes[member].is_set_aside; });
    return true;
  };

  std::span<const std::size_t> previous;
  for (std::size_t index = 0, begin = 0; index < cohort.epochs.size(); ++index) {
    const Epoch& epoch = cohort.epochs[index];
    const auto present = std::span(members).subspan(begin, epoch.fitted_runs);
    const std::vector<TimeLevel>& levels = epoch.baseline.levels;
    for (std::size_t level = 1; level < levels.size(); ++level) {
      const double border = (levels[level - 1].center + levels[level].center) / 2;
      Members slow;
      Members fast;
      for (const std::size_t member : present) {
        (cohort.outcomes[member].adjusted() > border ? slow : fast).push_back(member);
      }
      if (set_aside(slow, fast, false)) return true;
    }
    // A slower epoch may also be due to one node. But jobs that follow each other tend to get the same nodes,
    // so the node must be in all runs of the slower epoch and in none of the faster.
    if (index > 0) {
      const bool slower = epoch.baseline.mean > cohort.epochs[index - 1].baseline.mean;
      if (slower ? set_aside(present, previous, true) : set_aside(previous, present, true)) return true;
    }
    previous = present;
    begin += epoch.fitted_runs;
  }
  return false;
}

std::optional<std::uint32_t> BaselineFitter::node_explaining_slow_runs(const Cohort& cohort,
                                                                       std::span<const std::size_t> slow,
                                                                       std::span<const std::size_t> fast,
                                                                       bool must_be_exact) {
  in_slow_.clear();
  in_all_.clear();
  for (const std::size_t member : slow) {
    in_slow_.add(nodes_of(cohort, member));
    in_all_.add(nodes_of(cohort, member));
  }
  for (const std::size_t member : fast) in_all_.add(nodes_of(cohort, member));

  const double all = slow.size() + fast.size();
  std::optional<std::uint32_t> best;
  double best_score = 0;
  for (const std::uint32_t node : in_slow_.seen()) {
    const double on_node = in_all_[node];
    const double excess = in_slow_[node] - on_node * slow.size() / all;
    if (excess <= 0) continue;
    if (const double score = excess * excess / (on_node * (all - on_node)); score > best_score) {
      best_score = score;
      best = node;
    }
  }
  if (!best) return std::nullopt;
  const bool in_every_slow_run = in_slow_[*best] == slow.size();
  if (must_be_exact && (!in_every_slow_run || in_all_[*best] > slow.size())) return std::nullopt;
  const double chance =
      in_all_.seen().size() * chance_of_overlap(all, slow.size(), in_all_[*best], in_slow_[*best]);
  return chance < (in_every_slow_run ? chance_of_full_coincidence : chance_of_coincidence) ? best
                                                                                           : std::nullopt;
}

std::span<const std::uint32_t> BaselineFitter::nodes_of(const Cohort& cohort, std::size_t member) const {
  return log_.nodes_of(log_.runs()[cohort.outcomes[member].run]);
}

}  // namespace sadvise
