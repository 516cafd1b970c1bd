#pragma once

#include "advisor/learn/model_store.hpp"

namespace sadvise {

/// Fits the history afresh, and gives each imported job the prediction of the runs that had ended before its
/// start.
void learn_from_imports(ModelStore& models, db::Database& database);

/// The same, but only if an import is still without predictions: one that was interrupted, or that an earlier
/// release made. If they cannot be stored, the jobs stay without.
void complete_predictions(ModelStore& models, db::Database& database);

}  // namespace sadvise
