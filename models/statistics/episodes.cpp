#include "models/statistics/episodes.hpp"

#include <algorithm>
#include <cmath>
#include <queue>

namespace sadvise {
namespace {

/// On a healthy part a Bayes factor passes K with a chance of at most 1/K (Markov's inequality). K is the
/// number of parts over this figure, which therefore bounds the chance of any false alarm in the cluster.
constexpr double false_alarm_bound = 0.1;
/// Prior chances that a slow part was slow from its first run, and that it is slow still.
constexpr double chance_from_start = 0.5;
constexpr double chance_lasting = 0.8;
/// The density, for each unit of log time, of runs that are off for reasons of their own.
constexpr double stray_density = 0.03;

/// Of Student's t with five degrees of freedom.
double density(double deviation, double variance) {
  const double base = 1 + deviation * deviation / (5 * variance);
  return 0.3796 / (std::sqrt(variance) * base * base * base);
}

/// Log prior chances, for a part with some number of runs.
struct Prior {
  explicit Prior(double runs)
      : onset(std::log((1 - chance_from_start) / runs)), recovery(std::log((1 - chance_lasting) / runs)) {}

  float onset;
  float recovery;
  float from_start = std::log(chance_from_start);
  float lasting = std::log(chance_lasting);
  float severity = -std::log(severities.size() - 1);
};

/// By value: GCC does not vectorise the references of std::max.
float larger(float left, float right) { return left > right ? left : right; }

class Search {
 public:
  Search(const std::vector<Evidence>& evidence, const Ragged& parts_of_run, const Ragged& runs_of_part)
      : evidence_(evidence),
        parts_of_run_(parts_of_run),
        runs_of_part_(runs_of_part),
        worst_(evidence.size()),
        episodes_of_part_(runs_of_part.rows()),
        shared_runs_(runs_of_part.rows()) {
    double parts_in_use = 1;
    for (std::uint32_t part = 0; part < runs_of_part.rows(); ++part)
      parts_in_use += !runs_of_part[part].empty();
    min_support_ = std::log(parts_in_use / false_alarm_bound);
    for (std::size_t worst = 0; worst < severities.size(); ++worst) {
      std::fill(counts_above_[worst].begin() + worst + 1, counts_above_[worst].end(), 1);
    }
  }

  /// Takes the strongest episode first. Support only falls as others are taken, so old figures are upper
  /// bounds.
  std::vector<Blame> take_greedily(const std::vector<std::uint32_t>& parts) {
    std::vector<Blame> taken;
    std::priority_queue<std::pair<double, std::uint32_t>> queue;
    for (const std::uint32_t part : parts) queue.emplace(HUGE_VAL, part);
    while (!queue.empty()) {
      const Episode episode = best_episode(queue.top().second);
      queue.pop();
      if (episode.support < min_support_) continue;
      if (queue.empty() || episode.support >= queue.top().first) {
        apply(episode);
        taken.push_back({{episode}});
      }
      queue.emplace(episode.support, episode.part);
    }
    return taken;
  }

  /// Lets each episode compete again, now that the others are known. An early choice may have been a healthy
  /// part between two slow ones.
  std::vector<Blame> reconsider(const std::vector<Blame>& blames) {
    std::vector<Blame> kept;
    for (const Blame& old : blames) {
      retract(old.best());
      Blame blame{rivals_of(old.best())};
      if (blame.best().support < min_support_) continue;
      apply(blame.best());
      kept.push_back(std::move(blame));
    }
    return kept;
  }

  /// A switch can beat each of two slow nodes on it, and yet lose to both together.
  std::vector<Blame> try_nodes_for_switches(const std::vector<Blame>& blames, std::uint32_t first_switch) {
    std::vector<Blame> kept;
    for (const Blame& blame : blames) {
      if (blame.best().part < first_switch) {
        kept.push_back(blame);
        continue;
      }
      retract(blame.best());
      const double to_beat = best_episode(blame.best().part).support - min_support_;
      std::vector<std::uint32_t> parts = parts_sharing(blame.best(), 0.1);
      std::erase_if(parts, [&](std::uint32_t part) { return part >= first_switch; });
      const std::vector<Blame> nodes = take_greedily(parts);
      double support = 0;
      for (const Blame& node : nodes) support += node.best().support - min_support_;
      if (support > to_beat) {
        kept.insert(kept.end(), nodes.begin(), nodes.end());
        continue;
      }
      for (const Blame& node : nodes) retract(node.best());
      apply(blame.best());
      kept.push_back(blame);
    }
    return kept;
  }

 private:
  std::span<const RunIndex> runs_of(const Episode& episode) const {
    return runs_of_part_[episode.part].subspan(episode.begin, episode.end - episode.begin);
  }

  /// Kadane's maximum subarray, with the prior's charges for an onset and for a recovery. This pass takes all
  /// severities at once and has no branch, so that it vectorises: it is most of the time of a fit.
  Episode best_episode(std::uint32_t part) const {
    const auto runs = runs_of_part_[part];
    if (runs.empty()) return {.part = part, .support = -HUGE_VAL};
    const Prior prior(runs.size());
    Evidence open;
    open.fill(prior.from_start);
    Evidence peak = open;
    for (std::size_t position = 0; position < runs.size(); ++position) {
      __builtin_prefetch(&evidence_[runs[std::min(position + 16, runs.size() - 1)]]);
      const Evidence& evidence = evidence_[runs[position]];
      const Evidence& counts = counts_above_[worst_[runs[position]]];
      const float explained = evidence[worst_[runs[position]]];
      for (std::size_t severity = 0; severity < severities.size(); ++severity) {
        open[severity] =
            larger(open[severity], prior.onset) + counts[severity] * (evidence[severity] - explained);
        peak[severity] = larger(peak[severity], open[severity]);
      }
    }
    Episode best{.part = part, .end = runs.size(), .support = -HUGE_VAL};
    for (std::size_t severity = 1; severity < severities.size(); ++severity) {
      const double support =
          prior.severity + larger(open[severity] + prior.lasting, peak[severity] + prior.recovery);
      if (support <= best.support) continue;
      best.support = support;
      best.severity = severity;
    }
    if (best.support > 0) find_ends(best);
    return best;
  }

  /// The same recurrence for one severity, to learn where its maximum lies.
  void find_ends(Episode& episode) const {
    const auto runs = runs_of_part_[episode.part];
    const Prior prior(runs.size());
    float open = prior.from_start;
    float best = -HUGE_VALF;
    for (std::size_t position = 0, begin = 0; position < runs.size(); ++position) {
      const Evidence& evidence = evidence_[runs[position]];
      const std::uint8_t worst = worst_[runs[position]];
      if (open < prior.onset) begin = position;
      open = larger(open, prior.onset) +
             counts_above_[worst][episode.severity] * (evidence[episode.severity] - evidence[worst]);
      const float support = open + (position + 1 == runs.size() ? prior.lasting : prior.recovery);
      if (support <= best) continue;
      best = support;
      episode.begin = begin;
      episode.end = position + 1;
    }
  }

  std::vector<std::uint32_t> parts_sharing(const Episode& episode, double share_of_runs) {
    shared_runs_.clear();
    for (const RunIndex run : runs_of(episode)) shared_runs_.add(parts_of_run_[run]);
    std::vector<std::uint32_t> parts = shared_runs_.seen();
    std::erase_if(parts, [&](std::uint32_t part) {
      return shared_runs_[part] < share_of_runs * runs_of(episode).size();
    });
    return parts;
  }

  std::vector<Episode> rivals_of(const Episode& episode) {
    std::vector<Episode> rivals;
    for (const std::uint32_t part : parts_sharing(episode, 0.3)) rivals.push_back(best_episode(part));
    std::ranges::stable_sort(rivals, std::greater{}, &Episode::support);
    return rivals;
  }

  void apply(const Episode& episode) {
    episodes_of_part_[episode.part].push_back(episode);
    for (const RunIndex run : runs_of(episode)) worst_[run] = std::max(worst_[run], episode.severity);
  }

  void retract(const Episode& episode) {
    std::erase_if(episodes_of_part_[episode.part], [&](const Episode& other) {
      return other.begin == episode.begin && other.severity == episode.severity;
    });
    for (const RunIndex run : runs_of(episode)) {
      worst_[run] = 0;
      for (const std::uint32_t part : parts_of_run_[run]) {
        for (const Episode& other : episodes_of_part_[part]) {
          const auto runs = runs_of(other);
          if (runs.front() <= run && run <= runs.back()) worst_[run] = std::max(worst_[run], other.severity);
        }
      }
    }
  }

  const std::vector<Evidence>& evidence_;
  const Ragged& parts_of_run_;
  const Ragged& runs_of_part_;
  double min_support_ = 0;
  /// By run, the highest severity among the episodes that cover it.
  std::vector<std::uint8_t> worst_;
  /// For each such severity, 1 for those above it and 0 for the rest.
  std::array<Evidence, severities.size()> counts_above_{};
  std::vector<std::vector<Episode>> episodes_of_part_;
  Tally shared_runs_;
};

}  // namespace

Evidence evidence_of(const Cohort& cohort, const Outcome& outcome) {
  const Epoch& epoch = cohort.epochs[outcome.epoch];
  // The levels and their scale are themselves estimates.
  const double variance = epoch.usual.scale * epoch.usual.scale * (1 + 3.0 / epoch.fitted_runs);
  const auto likelihood = [&](const Severity& severity) {
    double sum = stray_density;
    for (const TimeLevel& level : epoch.usual.levels) {
      const double deviation = outcome.log_seconds - outcome.network_effect - level.center - severity.size;
      sum += level.share * density(deviation, variance + severity.scale() * severity.scale());
    }
    return sum;
  };
  const double healthy = likelihood(severities[0]);
  Evidence evidence{};
  for (std::size_t index = 1; index < severities.size(); ++index) {
    const double share = severities[index].share_of_runs;
    const float ratio = 1 - share + share * likelihood(severities[index]) / healthy;
    evidence[index] = outcome.weight * std::log(ratio);
  }
  return evidence;
}

std::vector<Blame> find_episodes(const std::vector<Evidence>& evidence, const Ragged& parts_of_run,
                                 const Ragged& runs_of_part, std::uint32_t first_switch) {
  Search search(evidence, parts_of_run, runs_of_part);
  std::vector<std::uint32_t> parts(runs_of_part.rows());
  std::iota(parts.begin(), parts.end(), 0);
  const std::vector<Blame> first_choice = search.reconsider(search.take_greedily(parts));
  return search.reconsider(search.try_nodes_for_switches(first_choice, first_switch));
}

}  // namespace sadvise
