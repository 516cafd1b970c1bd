#include "advisor/learn/history_fitter.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <set>
#include <utility>

#include "advisor/learn/profiles.hpp"
#include "advisor/learn/stored_runs.hpp"
#include "advisor/system/digest.hpp"
#include "db/history_queries.hpp"
#include "models/core/progress.hpp"
#include "models/statistics/health_merging.hpp"
#include "models/statistics/history_bytes.hpp"

namespace sadvise {
namespace {

/// An update judges less well than a whole fit, so no job waits much longer than this for one.
constexpr std::chrono::hours max_time_between_whole_fits{1};
/// An update holds their names as text.
constexpr std::size_t max_nodes_of_added_runs = 400'000;

/// Of all that a whole fit depends on, but for the jobs. Measurements are left out: they come every few
/// minutes, and bear only on the sigma of past runs.
std::string digest_of(const Model& model, const HistoryOptions& options, const std::string& cluster) {
  std::string text = fmt::format("{} {}\n", model.network_digest, cluster);
  const auto out = std::back_inserter(text);
  for (const auto& [name, time] : options.resets) fmt::format_to(out, "reset {} {}\n", name, time);
  for (const auto& [name, type] : options.node_types) fmt::format_to(out, "type {} {}\n", name, type);
  return sha256(text);
}

bool has_same_inputs(const std::string& digest, const Model& model, const HistoryOptions& options,
                     db::Database& database) {
  const std::string cluster = db::own_cluster(database);
  if (digest == digest_of(model, options, cluster)) return true;
  // The daemon's first job names the cluster, which changes nothing unless other clusters' jobs were
  // imported.
  return digest == digest_of(model, options, "") && !db::has_other_clusters(database, cluster);
}

bool is_short(const RunLog& log, RunBudget budget) {
  return !log.extent().complete_after &&
         std::ranges::all_of(log.runs(), [&](const LoggedRun& run) { return budget.take(run.node_count); });
}

/// An import may have put runs into a time that had been judged without them.
KeptFindings less_imported_time(KeptFindings findings, db::Database& database) {
  if (const auto start = db::first_start_imported_since_fit(database))
    findings.judged_until = std::min(findings.judged_until, *start - 1);
  return findings;
}

std::set<std::string> parts_in_a_period(const History& history) {
  std::set<std::string> names;
  for (const std::vector<Health>* parts : {&history.nodes(), &history.switches()}) {
    for (const Health& part : *parts) {
      if (is_in_a_period(part)) names.insert(part.name);
    }
  }
  return names;
}

}  // namespace

HistoryModel HistoryFitter::learn(const Model& model) {
  std::optional<db::FittedHistory> stored = load();
  std::optional<History> history;
  if (stored && sha256(stored->bytes) == stored->checksum)
    history = history_from_bytes(std::exchange(stored->bytes, {}));
  if (!history) return fit_and_store(model, std::nullopt);

  KeptFindings findings = history->findings_to_keep();
  HistoryOptions options = load_options(model);
  if (has_same_inputs(stored->inputs_digest, model, options, database_)) {
    if (auto updated = update(std::move(*history), stored->position, std::move(options)))
      return std::move(*updated);
  }
  history.reset();
  return fit_and_store(model, less_imported_time(std::move(findings), database_));
}

bool HistoryFitter::review(Model model) {
  const RunLog& log = model.history().log();
  const std::size_t all_runs = log.runs().size() + log.extent().left_out_runs;
  const bool has_unjudged_runs = model.history().has_unjudged_runs();
  const std::size_t added_jobs = model.history_model->added_jobs;
  KeptFindings findings = model.history().findings_to_keep();
  // Newer ones take its place during the fit, and its memory is needed.
  model.history_model.reset();

  if (has_unjudged_runs) return judge_next_stretch(model, all_runs);
  judged_ = {};
  const bool is_old = std::chrono::steady_clock::now() - stored_at_.load() > max_time_between_whole_fits;
  if (added_jobs <= (is_old ? 0 : limits_.added_jobs / 2)) return false;
  fit_and_store(model, less_imported_time(std::move(findings), database_));
  return true;
}

HistoryModel HistoryFitter::fit_past(const Model& model, db::RunKey end,
                                     const std::vector<db::JobRow>& also) {
  HistoryOptions options = load_options(model);
  return {fit(options, end, also), std::move(options)};
}

HistoryOptions HistoryFitter::load_options(const Model& model) {
  return {.network = model.measured,
          .resets = db::load_resets(database_),
          .node_types = db::load_node_types(database_),
          .sensitivities = db::load_sensitivities(database_)};
}

std::optional<HistoryModel> HistoryFitter::update(History stored, db::JobsPosition position,
                                                  HistoryOptions options) {
  const auto rows = db::load_changed_jobs(database_, position, limits_.added_jobs);
  if (!rows) return std::nullopt;
  std::vector<RunRecord> runs;
  std::size_t nodes = 0;
  StoredRuns(database_, options.network.get()).load(*rows, [&](RunRecord run) {
    nodes += run.nodes.size();
    if (nodes <= max_nodes_of_added_runs) runs.push_back(std::move(run));
  });
  if (nodes > max_nodes_of_added_runs) return std::nullopt;
  options.mpi_shares = load_mpi_shares(database_, 2 * limits_.added_jobs);
  const bool has_old_runs = std::ranges::any_of(runs, [&](const RunRecord& run) {
    return run.id > position.last_job && static_cast<double>(run.started_at) + run.elapsed_seconds <
                                             static_cast<double>(stored.log().extent().last_start);
  });
  const std::set<std::string> faulty_before = parts_in_a_period(stored);
  auto history = update_history(std::move(stored), std::move(runs), *rows, options);
  // An update does not see the good runs that may have followed an old fault.
  if (!history || (has_old_runs && !std::ranges::includes(faulty_before, parts_in_a_period(*history))))
    return std::nullopt;
  return HistoryModel{std::move(*history), std::move(options), rows->size()};
}

HistoryModel HistoryFitter::fit_and_store(const Model& model, std::optional<KeptFindings> earlier) {
  HistoryOptions options = load_options(model);
  options.mpi_shares = load_mpi_shares(database_, limits_.latest_runs.runs);
  options.earlier = std::move(earlier);
  db::FittedHistory fitted{digest_of(model, options, db::own_cluster(database_)),
                           db::jobs_position(database_)};
  History history = fit(options, db::after_all_runs);
  if (is_short(history.log(), limits_.unstored_runs)) {
    store(std::nullopt);
  } else {
    fitted.bytes = to_bytes(history);
    fitted.checksum = sha256(fitted.bytes);
    store(std::move(fitted));
  }
  return {std::move(history), std::move(options)};
}

History HistoryFitter::fit(const HistoryOptions& options, db::RunKey end,
                           const std::vector<db::JobRow>& also) {
  const std::scoped_lock lock(one_whole_fit_);
  RunLog log = in_stage(
      0, 0.3, [&] { return StoredRuns(database_, options.network.get()).load_latest(limits_, end, also); });
  return fit_history(std::move(log), options);
}

bool HistoryFitter::judge_next_stretch(const Model& model, std::size_t all_runs) {
  const auto stretch =
      StoredRuns(database_, model.measured.get()).following(judged_.last, limits_.latest_runs);
  const double total = std::max({all_runs, judged_.runs + stretch.rows.size(), std::size_t{1}});
  const ProgressObserver stage(judged_.runs / total, (judged_.runs + stretch.rows.size()) / total);
  if (stretch.has_last_run) {
    fit_and_store(model, judged_.findings);
    judged_ = {};
    return true;
  }
  HistoryOptions options = load_options(model);
  options.earlier = judged_.findings;
  judged_ = {stretch.last, judged_.runs + stretch.rows.size(),
             fit(options, stretch.end()).findings_to_keep()};
  return false;
}

std::optional<db::FittedHistory> HistoryFitter::load() {
  const std::scoped_lock lock(storing_);
  return unsaved_ ? unsaved_ : db::load_fitted_history(database_);
}

void HistoryFitter::store(std::optional<db::FittedHistory> fitted) {
  const std::scoped_lock lock(storing_);
  stored_at_ = std::chrono::steady_clock::now();
  unsaved_.reset();
  try {
    fitted ? db::save_fitted_history(database_, *fitted) : db::delete_fitted_history(database_);
  } catch (const Error& error) {
    spdlog::debug("the history's fit is not stored: {}", error.what());
    unsaved_ = std::move(fitted);
  }
}

}  // namespace sadvise
