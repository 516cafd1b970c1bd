#include "advisor/learn/stored_runs.hpp"

#include <algorithm>
#include <future>
#include <unordered_map>

#include "advisor/formats/text/text.hpp"
#include "advisor/learn/node_names.hpp"
#include "advisor/learn/outcome.hpp"
#include "models/core/progress.hpp"
#include "models/statistics/guesses.hpp"

namespace sadvise {
namespace {

/// Others get the database between pages.
constexpr std::size_t jobs_per_page = 2000;

/// Chooses the runs of one whole fit. It is offered them from the latest back.
class RunChoice {
 public:
  explicit RunChoice(HistoryLimits limits) : left_(limits) {}

  /// Returns whether it may want more.
  bool offer(const db::RunBrief& run) {
    if (rows.empty()) extent.last_start = run.key.started_at;
    if (!extent.complete_after && !left_.latest_runs.take(run.node_count))
      extent.complete_after = run.key.started_at;
    const std::size_t name =
        WorkloadKey::Hash{}({.user = run.user, .name = run.name, .nodes = run.node_count});
    const std::size_t pattern =
        ~WorkloadKey::Hash{}({.user = run.user, .name = pattern_of(run.name), .nodes = run.node_count});
    if (!extent.complete_after || (is_rare(name, pattern) && left_.earlier_runs.take(run.node_count))) {
      rows.push_back(run.key.row);
      ++chosen_runs_[name];
      ++chosen_runs_[pattern];
    }
    return !extent.complete_after || (left_.earlier_runs.runs > 0 && left_.searched_runs-- > 0);
  }

  std::vector<db::JobRow> rows;
  LogExtent extent;

 private:
  /// A name that has not been met counts by its pattern, or else names with serial numbers would all be rare.
  bool is_rare(std::size_t name, std::size_t pattern) const {
    auto known = chosen_runs_.find(name);
    if (known == chosen_runs_.end()) known = chosen_runs_.find(pattern);
    return known == chosen_runs_.end() || known->second < max_past_runs;
  }

  HistoryLimits left_;
  /// By the hash of a user, a size, and a name or its pattern.
  std::unordered_map<std::size_t, std::size_t> chosen_runs_;
};

bool has_room_for(const RunLog& log, const std::vector<std::string>& nodes) {
  const std::size_t room = max_history_nodes - log.node_names().size();
  const auto is_new = [&](const std::string& name) { return !log.node_names().find(name); };
  return nodes.size() <= room || static_cast<std::size_t>(std::ranges::count_if(nodes, is_new)) <= room;
}

}  // namespace

StoredRuns::StoredRuns(db::Database& database, const Network* network)
    : database_(database),
      network_(network),
      cluster_(db::own_cluster(database)),
      has_domains_(network != nullptr && std::ranges::any_of(network->cluster.nodes(), [](const Node& node) {
                     return contains(node.name, ".");
                   })) {}

RunLog StoredRuns::load_latest(const HistoryLimits& limits, db::RunKey end,
                               const std::vector<db::JobRow>& also) const {
  RunChoice choice(limits);
  for (bool wants_more = true; wants_more;) {
    ProgressObserver::report(0, 1);
    const std::vector<db::RunBrief> page = db::load_runs_before(database_, cluster_, end);
    wants_more = !page.empty() &&
                 std::ranges::all_of(page, [&](const db::RunBrief& run) { return choice.offer(run); });
    if (wants_more) end = page.back().key;
  }
  std::vector<db::JobRow>& rows = choice.rows;
  rows.insert(rows.end(), also.begin(), also.end());
  std::ranges::sort(rows);
  rows.erase(std::unique(rows.begin(), rows.end()), rows.end());

  if (const auto first = db::load_runs_after(database_, cluster_, db::before_all_runs); !first.empty())
    choice.extent.first_start = first.front().key.started_at;
  if (choice.extent.complete_after)
    choice.extent.left_out_runs = std::max(db::count_runs(database_), rows.size()) - rows.size();
  RunLog log(choice.extent);
  load(rows, [&](RunRecord run) {
    if (has_room_for(log, run.nodes)) log.add(std::move(run));
  });
  return log;
}

StoredRuns::Stretch StoredRuns::following(db::RunKey last, RunBudget budget) const {
  Stretch stretch{.last = last};
  while (!stretch.has_last_run) {
    const std::vector<db::RunBrief> page = db::load_runs_after(database_, cluster_, stretch.last);
    for (const db::RunBrief& run : page) {
      if (!budget.take(run.node_count) && !stretch.rows.empty()) return stretch;
      stretch.rows.push_back(run.key.row);
      stretch.last = run.key;
    }
    stretch.has_last_run = page.empty();
  }
  return stretch;
}

void StoredRuns::load(const std::vector<db::JobRow>& rows, const std::function<void(RunRecord)>& take) const {
  const auto page_at = [&](std::size_t first) {
    const auto page = std::span(rows).subspan(first, std::min(jobs_per_page, rows.size() - first));
    return db::load_jobs(database_, {page.begin(), page.end()});
  };
  std::future<std::vector<JobRecord>> next;
  for (std::size_t done = 0; done < rows.size(); done += jobs_per_page) {
    ProgressObserver::report(done, rows.size());
    const std::vector<JobRecord> page = next.valid() ? next.get() : page_at(done);
    if (done + jobs_per_page < rows.size())
      next = std::async(std::launch::async, page_at, done + jobs_per_page);
    for (const JobRecord& job : page) {
      if (!cluster_.empty() && !job.cluster.empty() && job.cluster != cluster_) continue;
      std::optional<RunRecord> run = run_of(job);
      if (!run) continue;
      if (network_ != nullptr && (has_domains_ || contains(job.nodes, ".")))
        use_cluster_names(run->nodes, network_->cluster);
      take(std::move(*run));
    }
  }
}

}  // namespace sadvise
