#pragma once

#include <map>
#include <span>

#include "db/job_queries.hpp"
#include "models/statistics/workload.hpp"

// What history is fitted to beside the jobs, and what is kept of its predictions.

namespace sadvise::db {

/// By node name.
using NodeTypes = std::map<std::string, std::string>;

/// Other nodes keep their types. Returns whether anything changed.
bool save_node_types(Database& database, const NodeTypes& types);
NodeTypes load_node_types(Database& database);

inline constexpr std::size_t max_sensitivities_per_user = 200;

/// Replaces an earlier result for the same program or tag and size. Only the user's newest results are kept.
void save_sensitivity(Database& database, const MeasuredSensitivity& measured);
/// The oldest first.
std::vector<MeasuredSensitivity> load_sensitivities(Database& database);

/// The imported jobs that have no prediction yet, or one from before their last change.
struct UnpredictedImports {
  /// It rises with each import.
  std::int64_t imports = 0;
  /// The least among them.
  JobRow first_job = 0;
  UnixTime first_start = 0;
};
std::optional<UnpredictedImports> unpredicted_imports(Database& database);
void add_unpredicted_import(Database& database, JobRow first_job, UnixTime first_start);

struct RowPrediction {
  JobRow row = 0;
  std::optional<JobRecord::Prediction> prediction;
};
/// Leaves the jobs alone that the daemon recorded.
void save_imported_predictions(Database& database, std::span<const RowPrediction> predictions);
/// It does nothing if more jobs have been imported since.
void mark_imports_predicted(Database& database, const UnpredictedImports& imports);

}  // namespace sadvise::db
