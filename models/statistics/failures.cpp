#include "models/statistics/failures.hpp"

#include <algorithm>

#include "models/statistics/neighbours.hpp"
#include "models/statistics/parts.hpp"

namespace sadvise {
namespace {

// The constants below were chosen by judgement.

/// In the place of each severity of the search: the share of its otherwise good runs that a part fails.
constexpr std::array<float, severities.size()> failing_shares{0,    0.15, 0.19, 0.23, 0.28, 0.33, 0.39, 0.45,
                                                              0.52, 0.59, 0.66, 0.73, 0.8,  0.86, 0.91, 0.95};
constexpr std::size_t failure_neighbours = 24;
/// A workload's rate starts as if one neighbour had failed with this chance, so that a few good neighbours do
/// not make a failure impossible. No rate is taken to be below the minimum.
constexpr double prior_failure_rate = 0.3;
constexpr double min_failure_rate = 0.02;
/// For placement, a failed run is run again, but a job is not expected to need more runs than this.
constexpr double max_expected_runs = 4;
/// From this log-likelihood ratio for failing in its latest runs, a part is in doubt.
constexpr double min_doubtful_failing_log_ratio = 7;

/// Runs with the same user, size and pattern of name. A broken script is broken under every number.
IndexRows runs_by_script(const RunLog& log) {
  RunLog::Workloads scripts;
  std::vector<std::uint32_t> script_of_workload;
  for (std::uint32_t workload = 0; workload < log.workloads().size(); ++workload) {
    WorkloadKey key = log.workloads()[workload];
    key.name = pattern_of(key.name);
    // A script that fails early has started no program.
    key.program.clear();
    script_of_workload.push_back(scripts.add(key));
  }
  IndexRows script_of_run;
  for (const LoggedRun& run : log.runs()) {
    if (run.ending != Ending::stopped && run.node_count > 0)
      script_of_run.push(script_of_workload[run.workload]);
    script_of_run.end_row();
  }
  return script_of_run.transposed(scripts.size());
}

bool have_a_common_node(std::span<const std::uint32_t> some, std::span<const std::uint32_t> others) {
  return std::ranges::any_of(some,
                             [&](std::uint32_t node) { return std::ranges::binary_search(others, node); });
}

/// One run's part in the evidence.
struct Attempt {
  /// Something can tell how likely it was to fail on sound nodes.
  bool is_rated = false;
  /// That chance. It is set only if the run failed, since a good run's evidence does not depend on it.
  float failure_rate = 0;
  /// It only repeats what an earlier failure has said, and so is no evidence.
  bool is_echo = false;
};

/// By run: whether the last run on one of its nodes was another user's, and failed.
std::vector<bool> follows_anothers_failure(const RunLog& log) {
  std::vector<const std::string*> failed_user(log.node_names().size());
  std::vector<bool> follows(log.runs().size());
  for (RunIndex index = 0; index < follows.size(); ++index) {
    const LoggedRun& run = log.runs()[index];
    if (run.ending == Ending::stopped) continue;
    const std::string& user = log.workloads()[run.workload].user;
    for (const std::uint32_t node : log.nodes_of(run)) {
      if (failed_user[node] != nullptr && *failed_user[node] != user) follows[index] = true;
      failed_user[node] = is_failure(run.ending) ? &user : nullptr;
    }
  }
  return follows;
}

/// Sets the rate from like runs on other nodes. A user who tries a broken script again and again tends to get
/// the same node each time, so a run is an echo if the script's last run failed on one of its nodes. That
/// does not hold while others fail there too: a node that fails every job is always free, and gets them all.
void rate_scripts(const RunLog& log, std::vector<Attempt>& attempts) {
  const IndexRows scripts = runs_by_script(log);
  const std::vector<bool> follows_another = follows_anothers_failure(log);
  NeighbourFinder finder(log);
  const auto has_failed = [&](RunIndex run) { return is_failure(log.runs()[run].ending); };
  const auto nodes_of = [&](RunIndex run) { return log.nodes_of(log.runs()[run]); };
  for (std::size_t script = 0; script < scripts.rows(); ++script) {
    const auto runs = scripts[script];
    if (std::ranges::all_of(
            runs, [&](RunIndex run) { return std::ranges::equal(nodes_of(run), nodes_of(runs[0])); }))
      continue;
    finder.choose_among(runs);
    for (std::size_t position = 0; position < runs.size(); ++position) {
      const RunIndex run = runs[position];
      const bool is_echo = position > 0 && !follows_another[run] && has_failed(runs[position - 1]) &&
                           have_a_common_node(nodes_of(run), nodes_of(runs[position - 1]));
      attempts[run] = {.is_rated = true, .is_echo = is_echo};
      if (!has_failed(run)) continue;
      const auto neighbours = finder.neighbours_of(run, failure_neighbours);
      const auto failures =
          std::ranges::count_if(neighbours, is_failure, &NeighbourFinder::Neighbour::ending);
      attempts[run].failure_rate = static_cast<float>(
          std::max(min_failure_rate, (failures + prior_failure_rate) / (neighbours.size() + 1.0)));
    }
  }
}

/// No script is to blame when Slurm loses a node, so such a run needs no like runs: the log's own rate
/// serves. And one crash or outage ends all jobs on a node, so a run is an echo if it was running there at an
/// earlier run's failure.
void rate_crashes(const RunLog& log, std::vector<Attempt>& attempts) {
  const double lost = std::ranges::count(log.runs(), Ending::node_failed, &LoggedRun::ending);
  const auto rate =
      static_cast<float>(std::max(min_failure_rate, lost / static_cast<double>(log.runs().size() + 1)));
  std::vector<double> last_failure_at(log.node_names().size(), -HUGE_VAL);
  for (RunIndex index = 0; index < attempts.size(); ++index) {
    const LoggedRun& run = log.runs()[index];
    Attempt& attempt = attempts[index];
    if (!attempt.is_rated && lost > 0 && (run.is_timed() || run.ending == Ending::node_failed))
      attempt = {.is_rated = true, .failure_rate = rate};
    const auto nodes = log.nodes_of(run);
    attempt.is_echo = attempt.is_echo || std::ranges::any_of(nodes, [&](std::uint32_t node) {
                        return static_cast<double>(run.started_at) < last_failure_at[node];
                      });
    if (attempt.is_echo || !attempt.is_rated || !is_failure(run.ending)) continue;
    for (const std::uint32_t node : nodes) last_failure_at[node] = run.ended_at();
  }
}

Evidence failure_evidence(const LoggedRun& run, const Attempt& attempt) {
  static const Evidence of_success = [] {
    Evidence evidence{};
    for (std::size_t index = 0; index < evidence.size(); ++index)
      evidence[index] = std::log(1 - failing_shares[index]);
    return evidence;
  }();
  if (!attempt.is_rated || attempt.is_echo) return {};
  if (!is_failure(run.ending)) return of_success;
  Evidence evidence{};
  for (std::size_t index = 0; index < evidence.size(); ++index)
    evidence[index] = std::log(1 + failing_shares[index] * (1 / attempt.failure_rate - 1));
  return evidence;
}

FailingPeriod failing_period_of(const RunLog& log, const Blame& blame, std::span<const RunIndex> runs,
                                const std::vector<Attempt>& attempts) {
  FailingPeriod period{.first_failed_at = blame.first_at,
                       .last_good_at = blame.last_good_at,
                       .cleared_at = blame.cleared_at,
                       .runs = runs.size(),
                       .probability = blame.probability,
                       .alternatives = blame.alternatives,
                       .is_confirmed = blame.is_confirmed()};
  for (const RunIndex run : runs) {
    if (!is_failure(log.runs()[run].ending)) continue;
    ++period.failures;
    period.expected_failures += attempts[run].failure_rate;
  }
  period.expected_failures *= static_cast<double>(runs.size()) / std::max<double>(1, period.failures);
  return period;
}

void add_lasting_failures(const Blame& blame, Health& health) {
  if (health.verdict != Verdict::suspect)
    health.verdict = blame.is_confirmed() ? Verdict::suspect : Verdict::unknown;
  health.is_in_doubt = health.verdict != Verdict::suspect;
  if (!blame.is_corroborated) return;
  health.harms_one_node_jobs = true;
  const double runs = std::min(max_expected_runs, 1 / (1.0 - failing_shares[blame.hypothesis.severity]));
  health.expected.value = std::max(health.expected.value, 1 + blame.probability * (runs - 1));
}

/// Whether the latest runs favour a part that fails half of its runs, though too little to report.
/// Echoes are no evidence against it, but a long row of them leaves none for it either.
bool has_failed_lately(const RunLog& log, std::span<const RunIndex> runs,
                       const std::vector<Evidence>& evidence) {
  constexpr std::size_t long_row = 10;
  if (runs.size() >= long_row && std::ranges::all_of(runs.last(long_row), [&](RunIndex run) {
        return is_failure(log.runs()[run].ending);
      }))
    return true;
  float log_ratio = 0;
  for (const RunIndex run : runs)
    log_ratio = std::max(0.0F, log_ratio) + evidence[run][severities.size() / 2];
  return log_ratio >= min_doubtful_failing_log_ratio;
}

}  // namespace

void add_failures(const RunLog& log, const RunLocations& locations, const Cluster* cluster,
                  const Resets& resets, std::vector<Health>& healths) {
  if (std::ranges::none_of(log.runs(), is_failure, &LoggedRun::ending)) return;
  std::vector<Attempt> attempts(log.runs().size());
  rate_scripts(log, attempts);
  rate_crashes(log, attempts);
  std::vector<bool> counted(attempts.size());
  std::vector<Evidence> evidence(attempts.size());
  for (RunIndex run = 0; run < attempts.size(); ++run) {
    counted[run] = attempts[run].is_rated;
    evidence[run] = failure_evidence(log.runs()[run], attempts[run]);
  }

  const Parts parts(log, locations, cluster, resets, counted);
  for (const DetectedFault& fault : parts.find_faults(evidence)) {
    for (const Blame& blame : parts.apportion(fault, evidence)) {
      Health& health = healths[blame.owner];
      health.failing_periods.push_back(
          failing_period_of(log, blame, parts.runs_of(blame.hypothesis), attempts));
      std::ranges::sort(health.failing_periods, {}, &FailingPeriod::first_failed_at);
      if (!blame.cleared_at) add_lasting_failures(blame, health);
      // The runs that it explains speak against no other part.
      if (blame.hypothesis.part != fault.best().part) continue;
      for (const RunIndex run : parts.runs_of(blame.hypothesis)) counted[run] = false;
    }
  }
  for (RunIndex run = 0; run < counted.size(); ++run) {
    if (!counted[run]) evidence[run] = {};
  }
  for (std::uint32_t owner = 0; owner < healths.size(); ++owner) {
    Health& health = healths[owner];
    if (health.verdict == Verdict::suspect ||
        !has_failed_lately(log, parts.runs_of(Parts::present_part(owner)), evidence))
      continue;
    health.verdict = Verdict::unknown;
    health.is_in_doubt = true;
  }
}

}  // namespace sadvise
