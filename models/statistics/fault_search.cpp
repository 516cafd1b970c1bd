#include "models/statistics/fault_search.hpp"

#include <algorithm>
#include <cmath>
#include <queue>

namespace sadvise {
namespace {

/// On a healthy part a Bayes factor passes K with a chance of at most 1/K (Markov's inequality). K is the
/// number of parts over this figure, which therefore bounds the chance of any false alarm in the cluster. The
/// value was chosen by judgement; `./run bench history` counts the false alarms.
constexpr double false_alarm_bound = 0.1;
/// Prior chances that a slow part was slow from its first run, and that it is slow still. Chosen by
/// judgement: nothing favours either answer to the first, and hardware seldom recovers without a repair.
constexpr double chance_from_start = 0.5;
constexpr double chance_lasting = 0.8;

/// Log prior chances, for a part with some number of runs.
struct LogPrior {
  explicit LogPrior(double runs)
      : onset(std::log((1 - chance_from_start) / runs)), recovery(std::log((1 - chance_lasting) / runs)) {}

  float onset;
  float recovery;
  float from_start = std::log(chance_from_start);
  float lasting = std::log(chance_lasting);
  float severity = -std::log(severities.size() - 1);
};

/// By value: GCC does not vectorise the references of std::max.
float larger(float left, float right) { return left > right ? left : right; }

class FaultSearch {
 public:
  FaultSearch(const std::vector<Evidence>& evidence, const IndexRows& parts_of_run,
              const IndexRows& runs_of_part)
      : evidence_(evidence),
        parts_of_run_(parts_of_run),
        runs_of_part_(runs_of_part),
        highest_severity_(evidence.size()),
        faults_of_part_(runs_of_part.rows()),
        shared_runs_(runs_of_part.rows()) {
    double parts_in_use = 1;
    for (std::uint32_t part = 0; part < runs_of_part.rows(); ++part)
      parts_in_use += !runs_of_part[part].empty();
    min_log_bayes_factor_ = std::log(parts_in_use / false_alarm_bound);
    for (std::size_t highest = 0; highest < severities.size(); ++highest) {
      std::fill(counts_above_[highest].begin() + highest + 1, counts_above_[highest].end(), 1);
    }
  }

  /// Accepts faults in order of their Bayes factors. A factor only falls as other faults are accepted, so an
  /// old value in the queue is an upper bound, and is computed again only when it reaches the top.
  std::vector<DetectedFault> take_greedily(const std::vector<std::uint32_t>& parts) {
    std::vector<DetectedFault> taken;
    std::priority_queue<std::pair<double, std::uint32_t>> queue;
    for (const std::uint32_t part : parts) queue.emplace(HUGE_VAL, part);
    while (!queue.empty()) {
      const FaultHypothesis hypothesis = best_hypothesis(queue.top().second);
      queue.pop();
      if (hypothesis.log_bayes_factor < min_log_bayes_factor_) continue;
      if (queue.empty() || hypothesis.log_bayes_factor >= queue.top().first) {
        apply(hypothesis);
        taken.push_back({{hypothesis}});
      }
      queue.emplace(hypothesis.log_bayes_factor, hypothesis.part);
    }
    return taken;
  }

  /// Chooses the part for each fault again, now that the other faults are known. An early choice may have
  /// been a healthy part that shared runs with two slow ones.
  std::vector<DetectedFault> reconsider(const std::vector<DetectedFault>& faults) {
    std::vector<DetectedFault> kept;
    for (const DetectedFault& old : faults) {
      retract(old.best());
      DetectedFault fault{alternatives_to(old.best())};
      if (fault.best().log_bayes_factor < min_log_bayes_factor_) continue;
      apply(fault.best());
      kept.push_back(std::move(fault));
    }
    return kept;
  }

  /// Replaces a switch's fault by faults of nodes where those explain the runs better. The greedy search
  /// misses this: a switch can explain more than each of two slow nodes on it, yet less than both together.
  std::vector<DetectedFault> try_nodes_for_switches(const std::vector<DetectedFault>& faults,
                                                    std::uint32_t first_switch) {
    std::vector<DetectedFault> kept;
    for (const DetectedFault& fault : faults) {
      if (fault.best().part < first_switch) {
        kept.push_back(fault);
        continue;
      }
      retract(fault.best());
      const double to_beat = best_hypothesis(fault.best().part).log_bayes_factor - min_log_bayes_factor_;
      std::vector<std::uint32_t> parts = parts_sharing(fault.best(), 0.1);
      std::erase_if(parts, [&](std::uint32_t part) { return part >= first_switch; });
      const std::vector<DetectedFault> nodes = take_greedily(parts);
      double log_bayes_factor = 0;
      for (const DetectedFault& node : nodes)
        log_bayes_factor += node.best().log_bayes_factor - min_log_bayes_factor_;
      if (log_bayes_factor > to_beat) {
        kept.insert(kept.end(), nodes.begin(), nodes.end());
        continue;
      }
      for (const DetectedFault& node : nodes) retract(node.best());
      apply(fault.best());
      kept.push_back(fault);
    }
    return kept;
  }

 private:
  std::span<const RunIndex> runs_of(const FaultHypothesis& hypothesis) const {
    return runs_of_part_[hypothesis.part].subspan(hypothesis.begin, hypothesis.end - hypothesis.begin);
  }

  /// Kadane's maximum subarray, with the prior's charges for an onset and for a recovery. This pass takes all
  /// severities at once and has no branch, so that it vectorises: it is most of the time of a fit.
  FaultHypothesis best_hypothesis(std::uint32_t part) const {
    const auto runs = runs_of_part_[part];
    if (runs.empty()) return {.part = part, .log_bayes_factor = -HUGE_VAL};
    const LogPrior prior(runs.size());
    Evidence open;
    open.fill(prior.from_start);
    Evidence peak = open;
    for (std::size_t position = 0; position < runs.size(); ++position) {
      __builtin_prefetch(&evidence_[runs[std::min(position + 16, runs.size() - 1)]]);
      const Evidence& evidence = evidence_[runs[position]];
      const Evidence& counts = counts_above_[highest_severity_[runs[position]]];
      const float explained = evidence[highest_severity_[runs[position]]];
      for (std::size_t severity = 0; severity < severities.size(); ++severity) {
        open[severity] =
            larger(open[severity], prior.onset) + counts[severity] * (evidence[severity] - explained);
        peak[severity] = larger(peak[severity], open[severity]);
      }
    }
    FaultHypothesis best{.part = part, .end = runs.size(), .log_bayes_factor = -HUGE_VAL};
    for (std::size_t severity = 1; severity < severities.size(); ++severity) {
      const double log_bayes_factor =
          prior.severity + larger(open[severity] + prior.lasting, peak[severity] + prior.recovery);
      if (log_bayes_factor <= best.log_bayes_factor) continue;
      best.log_bayes_factor = log_bayes_factor;
      best.severity = severity;
    }
    if (best.log_bayes_factor > 0) find_ends(best);
    return best;
  }

  /// The same recurrence for one severity, to learn where its maximum lies.
  void find_ends(FaultHypothesis& hypothesis) const {
    const auto runs = runs_of_part_[hypothesis.part];
    const LogPrior prior(runs.size());
    float open = prior.from_start;
    float best = -HUGE_VALF;
    for (std::size_t position = 0, begin = 0; position < runs.size(); ++position) {
      const Evidence& evidence = evidence_[runs[position]];
      const std::uint8_t highest = highest_severity_[runs[position]];
      if (open < prior.onset) begin = position;
      open = larger(open, prior.onset) + counts_above_[highest][hypothesis.severity] *
                                             (evidence[hypothesis.severity] - evidence[highest]);
      const float log_bayes_factor = open + (position + 1 == runs.size() ? prior.lasting : prior.recovery);
      if (log_bayes_factor <= best) continue;
      best = log_bayes_factor;
      hypothesis.begin = begin;
      hypothesis.end = position + 1;
    }
  }

  std::vector<std::uint32_t> parts_sharing(const FaultHypothesis& hypothesis, double share_of_runs) {
    shared_runs_.clear();
    for (const RunIndex run : runs_of(hypothesis)) shared_runs_.add(parts_of_run_[run]);
    std::vector<std::uint32_t> parts = shared_runs_.seen();
    std::erase_if(parts, [&](std::uint32_t part) {
      return shared_runs_[part] < share_of_runs * runs_of(hypothesis).size();
    });
    return parts;
  }

  std::vector<FaultHypothesis> alternatives_to(const FaultHypothesis& hypothesis) {
    std::vector<FaultHypothesis> alternatives;
    for (const std::uint32_t part : parts_sharing(hypothesis, 0.3))
      alternatives.push_back(best_hypothesis(part));
    std::ranges::stable_sort(alternatives, std::greater{}, &FaultHypothesis::log_bayes_factor);
    return alternatives;
  }

  void apply(const FaultHypothesis& hypothesis) {
    faults_of_part_[hypothesis.part].push_back(hypothesis);
    for (const RunIndex run : runs_of(hypothesis))
      highest_severity_[run] = std::max(highest_severity_[run], hypothesis.severity);
  }

  void retract(const FaultHypothesis& hypothesis) {
    std::erase_if(faults_of_part_[hypothesis.part], [&](const FaultHypothesis& other) {
      return other.begin == hypothesis.begin && other.severity == hypothesis.severity;
    });
    for (const RunIndex run : runs_of(hypothesis)) {
      highest_severity_[run] = 0;
      for (const std::uint32_t part : parts_of_run_[run]) {
        for (const FaultHypothesis& other : faults_of_part_[part]) {
          const auto runs = runs_of(other);
          if (runs.front() <= run && run <= runs.back())
            highest_severity_[run] = std::max(highest_severity_[run], other.severity);
        }
      }
    }
  }

  const std::vector<Evidence>& evidence_;
  const IndexRows& parts_of_run_;
  const IndexRows& runs_of_part_;
  double min_log_bayes_factor_ = 0;
  /// By run, the highest severity among the accepted faults that cover it.
  std::vector<std::uint8_t> highest_severity_;
  /// For each such severity, 1 for those above it and 0 for the rest.
  std::array<Evidence, severities.size()> counts_above_{};
  std::vector<std::vector<FaultHypothesis>> faults_of_part_;
  IndexCounter shared_runs_;
};

}  // namespace

std::vector<DetectedFault> find_faults(const std::vector<Evidence>& evidence, const IndexRows& parts_of_run,
                                       const IndexRows& runs_of_part, std::uint32_t first_switch) {
  FaultSearch search(evidence, parts_of_run, runs_of_part);
  std::vector<std::uint32_t> parts(runs_of_part.rows());
  std::iota(parts.begin(), parts.end(), 0);
  const std::vector<DetectedFault> first_choice = search.reconsider(search.take_greedily(parts));
  return search.reconsider(search.try_nodes_for_switches(first_choice, first_switch));
}

}  // namespace sadvise
