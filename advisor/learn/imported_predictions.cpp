#include "advisor/learn/imported_predictions.hpp"

#include <algorithm>

#include "advisor/learn/stored_runs.hpp"
#include "db/history_queries.hpp"
#include "models/core/progress.hpp"
#include "models/statistics/forecaster.hpp"

namespace sadvise {
namespace {

std::optional<JobRecord::Prediction> prediction_of(const std::optional<RunForecast>& forecast) {
  if (!forecast) return std::nullopt;
  return JobRecord::Prediction{forecast->seconds.value, forecast->seconds.low, forecast->seconds.high};
}

/// Stores the forecasts that it is told, in batches between which others get the database.
class PredictionWriter {
 public:
  PredictionWriter(db::Database& database, const RunLog& log) : database_(database), log_(log) {}

  void operator()(RunIndex run, const std::optional<RunForecast>& forecast) {
    constexpr std::size_t predictions_per_batch = 20'000;
    batch_.push_back({log_.runs()[run].id, prediction_of(forecast)});
    if (batch_.size() < predictions_per_batch) return;
    flush();
    ProgressObserver::report(run, log_.runs().size());
  }

  void flush() {
    db::save_imported_predictions(database_, batch_);
    batch_.clear();
  }

 private:
  db::Database& database_;
  const RunLog& log_;
  std::vector<db::RowPrediction> batch_;
};

/// Returns false if the history lacks some of the imported jobs, or too many of the runs before them.
bool predict_from_history(const HistoryModel& model, const db::UnpredictedImports& imports,
                          db::Database& database) {
  const RunLog& log = model.history.log();
  PredictionWriter writer(database, log);
  if (!log.extent().complete_after && model.added_jobs == 0) {
    model.history.predict_past_runs(std::ref(writer));
  } else {
    std::vector<bool> is_new;
    for (const LoggedRun& run : log.runs()) is_new.push_back(run.id >= imports.first_job);
    const bool is_most_of_log = 2 * std::ranges::count(is_new, true) > std::ssize(is_new);
    if (!log.extent().is_complete_at(imports.first_start) || is_most_of_log) return false;
    model.history.predict_past_runs(is_new, std::ref(writer));
  }
  writer.flush();
  return true;
}

/// The latest of the runs that bear on the forecasts after `log`.
RunLog runs_to_carry_on(const RunLog& log, RunBudget budget) {
  std::vector<bool> is_carried = runs_to_learn_from(log);
  for (std::size_t index = is_carried.size(); index-- > 0;)
    is_carried[index] = is_carried[index] && budget.take(log.runs()[index].node_count);
  RunLog next;
  for (RunIndex index = 0; index < is_carried.size(); ++index) {
    if (is_carried[index]) next.add(log.record_of(log.runs()[index]));
  }
  return next;
}

/// Goes through the runs a stretch at a time.
void predict_all_runs(const HistoryOptions& options, RunBudget budget, db::Database& database) {
  const StoredRuns runs(database, options.network.get());
  const double all_runs = std::max<std::size_t>(db::count_runs(database), 1);
  double done = 0;
  RunLog log;
  for (StoredRuns::Stretch stretch{.last = db::before_all_runs}; !stretch.has_last_run;) {
    stretch = runs.following(stretch.last, budget);
    const double share = stretch.rows.size() / all_runs;
    log = runs_to_carry_on(log, budget);
    const std::size_t carried = log.runs().size();
    in_stage(done, done + share / 3,
             [&] { runs.load(stretch.rows, [&](RunRecord run) { log.add(std::move(run)); }); });
    log.sort_and_merge_workloads();

    const ProgressObserver stage(done + share / 3, done + share);
    PredictionWriter writer(database, log);
    forecast_runs(log, locate_nodes(log, options).node_types,
                  [&](RunIndex run, const std::optional<RunForecast>& forecast) {
                    if (run >= carried) writer(run, forecast);
                  });
    writer.flush();
    done += share;
  }
}

}  // namespace

void learn_from_imports(ModelStore& models, db::Database& database) {
  const auto imports = db::unpredicted_imports(database);
  in_stage(0, 0.7, [&] { models.relearn(); });
  if (imports && in_stage(0.7, 1, [&] {
        return predict_from_history(*models.model()->history_model, *imports, database);
      }))
    db::mark_imports_predicted(database, *imports);
}

void complete_predictions(ModelStore& models, db::Database& database) {
  static std::mutex one_at_a_time;
  const std::unique_lock turn(one_at_a_time, std::try_to_lock);
  const auto imports = turn ? db::unpredicted_imports(database) : std::nullopt;
  if (!imports) return;
  try {
    // Tried first, so that a file that is locked or may only be read costs no work.
    database.write_without_waiting([&](db::Connection&) { db::mark_imports_predicted(database, {}); });
    const HistoryOptions options{.network = models.model()->measured,
                                 .node_types = db::load_node_types(database)};
    predict_all_runs(options, models.limits().latest_runs, database);
    db::mark_imports_predicted(database, *imports);
  } catch (const Error&) {
    // The list of jobs is still right.
  }
}

void complete_prediction(JobRecord& job, const History& history, db::Database& database) {
  const auto imports = db::unpredicted_imports(database);
  if (!job.imported || !imports || job.row < imports->first_job) return;
  std::vector<bool> is_job;
  for (const LoggedRun& run : history.log().runs()) is_job.push_back(run.id == job.row);
  history.predict_past_runs(is_job, [&](RunIndex, const std::optional<RunForecast>& forecast) {
    job.prediction = prediction_of(forecast);
  });
}

}  // namespace sadvise
