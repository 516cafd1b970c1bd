#include <algorithm>
#include <map>
#include <utility>

#include "models/statistics/forecaster.hpp"
#include "models/statistics/health_merging.hpp"
#include "models/statistics/history.hpp"

// New runs are judged by the same fit as all others, but on an excerpt of the log: they, the like runs around
// them, and the old runs that may be part of the same fault. What that small fit finds is then merged into
// the large one.

namespace sadvise {
namespace {

// The constants below were chosen by judgement. `./run bench history_logs` compares their results with a
// whole fit's.

/// Like runs to each side of a new run, and of an old one that is judged again.
constexpr std::uint8_t neighbours_of_new_run = 24;
constexpr std::uint8_t neighbours_of_old_run = 6;
/// The latest old runs are judged again, since a fault may have begun among them.
constexpr RunBudget latest_old_runs{1000, 20'000};
/// So are the latest runs of the nodes that are in a period or in doubt. Otherwise a new run that such a node
/// has slowed would count against the others that it ran on.
constexpr std::uint8_t old_runs_of_doubtful_node = 24;
constexpr RunBudget old_runs_of_doubtful_nodes{1500, 30'000};
/// About half a second of fitting.
constexpr RunBudget max_excerpt{60'000, 1'500'000};

/// Picks the runs in `focus`, and the `count` runs of their groups to each side of them.
template <class GroupOf>
void pick_neighbours(const RunLog& log, const std::vector<bool>& focus, std::uint8_t count, GroupOf group_of,
                     std::size_t groups, std::vector<bool>& picked) {
  for (const bool goes_back : {true, false}) {
    std::vector<std::uint8_t> wanted(groups);
    for (std::size_t step = 0; step < focus.size(); ++step) {
      const std::size_t index = goes_back ? focus.size() - 1 - step : step;
      std::uint8_t& left = wanted[group_of(log.runs()[index])];
      if (focus[index]) left = count + 1;
      if (left == 0) continue;
      picked[index] = true;
      --left;
    }
  }
}

}  // namespace

class HistoryUpdate {
 public:
  HistoryUpdate(History& history, const HistoryOptions& options)
      : history_(history), log_(history.log_), options_(options) {}

  /// Returns false if the excerpt is too large, and then leaves the history unusable.
  bool run(std::vector<RunRecord> runs, std::span<const std::int64_t> changed_ids) {
    const KeptFindings kept = history_.findings_to_keep();
    history_.network_ = options_.network;
    if (!changed_ids.empty()) {
      replace_runs(std::move(runs), changed_ids);
      if (!pick_excerpt()) return false;
      History recent = fit_excerpt();
      merge_health(recent.health_);
      merge_breakdowns(recent.breakdowns_);
      merge_workloads(std::move(recent.workloads_));
      history_.train_forecaster(is_unlearned_);
    }
    history_.judge_advice(options_, kept.withdrawals);
    return true;
  }

 private:
  void replace_runs(std::vector<RunRecord> runs, std::span<const std::int64_t> changed_ids) {
    const auto has_changed = [&](const LoggedRun& run) {
      return std::ranges::binary_search(changed_ids, run.id);
    };
    std::vector<Breakdown> kept;
    std::vector<std::int64_t> learned_ids;
    for (RunIndex index = 0; index < log_.runs().size(); ++index) {
      const LoggedRun& run = log_.runs()[index];
      has_changed(run) ? learned_ids.push_back(run.id) : kept.push_back(history_.breakdowns_[index]);
    }
    std::ranges::sort(learned_ids);
    log_.erase(changed_ids);
    for (RunRecord& run : runs) log_.add(std::move(run));
    log_.sort_and_merge_workloads();

    history_.breakdowns_.clear();
    is_in_new_run_.resize(log_.node_names().size());
    auto next_kept = kept.begin();
    for (const LoggedRun& run : log_.runs()) {
      const bool is_new = has_changed(run);
      is_new_.push_back(is_new);
      is_unlearned_.push_back(is_new && !std::ranges::binary_search(learned_ids, run.id));
      history_.breakdowns_.push_back(is_new ? Breakdown{} : *next_kept++);
      if (!is_new) continue;
      news_from_ = std::min(news_from_, run.started_at);
      for (const std::uint32_t node : log_.nodes_of(run)) is_in_new_run_[node] = true;
    }
    for (std::vector<Health>& nodes = history_.health_.nodes; nodes.size() < log_.node_names().size();)
      nodes.push_back({.name = log_.node_names()[nodes.size()]});
    locations_ = locate_nodes(log_, options_);
    history_.node_types_ = locations_.node_types;
    history_.forecaster_->cover(log_, history_.node_types_);
  }

  std::vector<bool> old_runs_to_judge_again() const {
    std::vector<std::uint8_t> wanted(log_.node_names().size());
    for (std::uint32_t node = 0; node < wanted.size(); ++node) {
      const Health& health = history_.health_.nodes[node];
      if (is_in_new_run_[node] && (health.is_in_doubt || is_in_a_period(health)))
        wanted[node] = old_runs_of_doubtful_node;
    }
    RunBudget latest = latest_old_runs;
    RunBudget doubtful = old_runs_of_doubtful_nodes;
    std::vector<bool> chosen(is_new_.size());
    for (std::size_t index = chosen.size(); index-- > 0 && doubtful.runs + latest.runs > 0;) {
      const LoggedRun& run = log_.runs()[index];
      if (is_new_[index] || run.ending == Ending::stopped) continue;
      bool is_wanted = false;
      for (const std::uint32_t node : log_.nodes_of(run)) {
        if (wanted[node] == 0) continue;
        --wanted[node];
        is_wanted = true;
      }
      chosen[index] = latest.take(run.node_count) || (is_wanted && doubtful.take(run.node_count));
    }
    return chosen;
  }

  bool pick_excerpt() {
    const LikeGroups& groups = history_.forecaster_->like_groups();
    const auto workload_of = [](const LoggedRun& run) { return run.workload; };
    // Failures are judged against these.
    const auto script_of = [&](const LoggedRun& run) { return groups.of(run)[LikeGroups::same_pattern]; };
    std::vector<bool> picked(is_new_.size());
    pick_neighbours(log_, is_new_, neighbours_of_new_run, workload_of, log_.workloads().size(), picked);
    pick_neighbours(log_, is_new_, neighbours_of_new_run, script_of, groups.size(), picked);
    pick_neighbours(log_, old_runs_to_judge_again(), neighbours_of_old_run, workload_of,
                    log_.workloads().size(), picked);
    RunBudget budget = max_excerpt;
    for (RunIndex index = 0; index < picked.size(); ++index) {
      if (!picked[index]) continue;
      if (!budget.take(log_.runs()[index].node_count)) return false;
      excerpt_.push_back(index);
    }
    return true;
  }

  History fit_excerpt() {
    History recent;
    recent.log_ = log_.excerpt(excerpt_);
    locate_runs(recent.log_, options_.network.get(), locations_);
    std::vector<bool> is_new;
    for (RunIndex position = 0; position < excerpt_.size(); ++position) {
      is_new.push_back(is_new_[excerpt_[position]]);
      // The excerpt lacks the jobs that an old run shared its links with.
      if (!is_new.back())
        locations_.footprints[position] = history_.breakdowns_[excerpt_[position]].footprint;
    }
    // It may also lack the good runs that ended a period, so a recovery counts as a reset.
    HistoryOptions options{options_.network, options_.resets};
    for (const std::vector<Health>* parts : {&history_.nodes(), &history_.switches()}) {
      for (const Health& part : *parts) {
        if (const auto recovery = recovery_of(part))
          options.resets[part.name] = std::max(options.resets[part.name], *recovery);
      }
    }
    recent.judge_runs(std::move(locations_), options, is_new);
    return recent;
  }

  void merge_health(const Attribution& recent) {
    Attribution& known = history_.health_;
    for (std::size_t node = 0; node < known.nodes.size(); ++node) {
      if (is_in_new_run_[node]) add_recent_health(known.nodes[node], recent.nodes[node], news_from_);
    }
    for (std::size_t id = 0; id < known.switches.size(); ++id)
      add_recent_health(known.switches[id], recent.switches[id], news_from_);
  }

  /// A run that had no comparable runs takes its breakdown from the excerpt, and joins the epoch of its like
  /// runs.
  void merge_breakdowns(const std::vector<Breakdown>& recent) {
    std::vector<Breakdown>& known = history_.breakdowns_;
    std::uint32_t epochs = 0;
    for (const Breakdown& each : known) epochs = std::max(epochs, each.epoch.value_or(0) + 1);
    std::map<std::uint32_t, std::uint32_t> known_epochs;
    for (std::size_t position = 0; position < recent.size(); ++position) {
      const auto& epoch = known[excerpt_[position]].epoch;
      if (epoch && recent[position].epoch) known_epochs[*recent[position].epoch] = *epoch;
    }
    for (std::size_t position = 0; position < recent.size(); ++position) {
      Breakdown& breakdown = known[excerpt_[position]];
      if (breakdown.epoch) continue;
      breakdown = recent[position];
      if (breakdown.epoch)
        breakdown.epoch = known_epochs.try_emplace(*breakdown.epoch, epochs + *breakdown.epoch).first->second;
    }
  }

  /// A workload keeps its figures until the next whole fit, unless the excerpt has all its runs.
  void merge_workloads(std::vector<Workload> recent) {
    std::vector<std::uint32_t> runs_left_out(log_.workloads().size());
    for (const LoggedRun& run : log_.runs()) ++runs_left_out[run.workload];
    for (const RunIndex index : excerpt_) --runs_left_out[log_.runs()[index].workload];
    std::vector<Workload>& known = history_.workloads_;
    const auto known_count = std::ssize(known);
    for (Workload& workload : recent) {
      const auto known_end = known.begin() + known_count;
      const auto same =
          std::ranges::lower_bound(known.begin(), known_end, workload.index, {}, &Workload::index);
      if (same == known_end || same->index != workload.index) {
        known.push_back(std::move(workload));
      } else if (runs_left_out[workload.index] == 0) {
        workload.sensitivity.sigma = same->sensitivity.sigma;
        *same = std::move(workload);
      }
    }
    std::ranges::inplace_merge(known, known.begin() + known_count, {}, &Workload::index);
  }

  History& history_;
  RunLog& log_;
  const HistoryOptions& options_;
  /// By run. A run that has changed is new, but the forecaster has learned from it.
  std::vector<bool> is_new_;
  std::vector<bool> is_unlearned_;
  /// By node.
  std::vector<bool> is_in_new_run_;
  UnixTime news_from_ = std::numeric_limits<UnixTime>::max();
  RunLocations locations_;
  /// Ascending.
  std::vector<RunIndex> excerpt_;
};

std::optional<History> update_history(History history, std::vector<RunRecord> runs,
                                      std::span<const std::int64_t> changed_ids,
                                      const HistoryOptions& options) {
  if (!HistoryUpdate(history, options).run(std::move(runs), changed_ids)) return std::nullopt;
  return history;
}

}  // namespace sadvise
