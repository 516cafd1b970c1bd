#pragma once

#include "advisor/learn/model_store.hpp"

namespace sadvise {

/// Brings the history up to date, and gives each newly imported job the prediction of the runs that had ended
/// before its start. If the history cannot hold those jobs and the runs before them, that is left to
/// complete_predictions.
void learn_from_imports(ModelStore& models, db::Database& database);

/// Gives all imported jobs their predictions, if some are still without: those of an import that was large or
/// was interrupted, or that an earlier release made. If they cannot be stored, the jobs stay without.
void complete_predictions(ModelStore& models, db::Database& database);

/// Gives one imported job its prediction if it may lack one, and stores nothing. The history must hold its
/// run.
void complete_prediction(JobRecord& job, const History& history, db::Database& database);

}  // namespace sadvise
