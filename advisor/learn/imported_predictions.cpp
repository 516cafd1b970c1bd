#include "advisor/learn/imported_predictions.hpp"

#include "db/history_queries.hpp"
#include "models/core/progress.hpp"

namespace sadvise {
namespace {

/// Others get the database between batches.
constexpr std::size_t predictions_per_batch = 20'000;

void store_predictions(const History& history, db::Database& database) {
  std::vector<db::RowPrediction> batch;
  history.predict_past_runs([&](RunIndex run, const std::optional<RunForecast>& forecast) {
    db::RowPrediction& each = batch.emplace_back(db::RowPrediction{history.log().runs()[run].id});
    if (forecast) each.prediction = {forecast->seconds.value, forecast->seconds.low, forecast->seconds.high};
    if (batch.size() < predictions_per_batch) return;
    db::save_imported_predictions(database, batch);
    batch.clear();
    ProgressObserver::report(run, history.log().runs().size());
  });
  db::save_imported_predictions(database, batch);
}

}  // namespace

void learn_from_imports(ModelStore& models, db::Database& database) {
  const auto imports = db::unpredicted_imports(database);
  in_stage(0, 0.7, [&] { models.relearn(); });
  if (!imports) return;
  in_stage(0.7, 1, [&] { store_predictions(models.model()->history(), database); });
  db::mark_imports_predicted(database, *imports);
}

void complete_predictions(ModelStore& models, db::Database& database) {
  static std::mutex one_at_a_time;
  const std::unique_lock turn(one_at_a_time, std::try_to_lock);
  if (!turn || !db::unpredicted_imports(database)) return;
  try {
    // Tried first, so that a file that may only be read costs no fit.
    db::mark_imports_predicted(database, 0);
    learn_from_imports(models, database);
  } catch (const Error&) {
    // The list of jobs is still right.
  }
}

}  // namespace sadvise
