#include "db/history_queries.hpp"

#include "db/connection.hpp"

namespace sadvise::db {

bool save_node_types(Database& database, const NodeTypes& types) {
  int changed = 0;
  database.write([&](Connection& connection) {
    Query save(
        connection,
        "INSERT INTO node_types VALUES (?1, ?2) ON CONFLICT (node) DO UPDATE SET type = ?2 WHERE type <> ?2");
    for (const auto& [node, type] : types) changed += save.with(node, type).run();
  });
  return changed > 0;
}

NodeTypes load_node_types(Database& database) {
  NodeTypes types;
  database.read([&](Connection& connection) {
    Query rows(connection, "SELECT node, type FROM node_types");
    for (std::string node; rows.next(node);) rows.read(types[node]);
  });
  return types;
}

void save_sensitivity(Database& database, const MeasuredSensitivity& measured) {
  database.write([&](Connection& connection) {
    Query(connection, R"sql(
      DELETE FROM sensitivities WHERE user = ?1 AND (tag <> '' AND tag = ?2 AND nodes = ?3 OR (tag, program, nodes) IN
        (SELECT tag, program, nodes FROM sensitivities WHERE user = ?1 ORDER BY measured_at DESC LIMIT -1 OFFSET ?4)))sql")
        .with(measured.user, measured.tag, measured.nodes, max_sensitivities_per_user - 1)
        .run();
    Query(connection, "REPLACE INTO sensitivities VALUES (?, ?, ?, ?, ?, ?, ?, ?)")
        .with(measured.user, measured.tag, measured.program, measured.nodes, measured.measured_at,
              measured.sigma.value, measured.sigma.low, measured.sigma.high)
        .run();
  });
}

std::vector<MeasuredSensitivity> load_sensitivities(Database& database) {
  std::vector<MeasuredSensitivity> all;
  database.read([&](Connection& connection) {
    Query rows(
        connection,
        "SELECT user, tag, program, nodes, measured_at, sigma, sigma_low, sigma_high FROM sensitivities "
        "ORDER BY measured_at");
    for (MeasuredSensitivity each; rows.next(each.user, each.tag, each.program, each.nodes, each.measured_at,
                                             each.sigma.value, each.sigma.low, each.sigma.high);) {
      all.push_back(each);
    }
  });
  return all;
}

std::optional<UnpredictedImports> unpredicted_imports(Database& database) {
  std::optional<UnpredictedImports> found;
  database.read([&](Connection& connection) {
    Query row(connection, "SELECT imports, first_job, first_start FROM unpredicted_imports");
    if (UnpredictedImports each; row.next(each.imports, each.first_job, each.first_start)) found = each;
  });
  return found;
}

void add_unpredicted_import(Database& database, JobRow first_job, UnixTime first_start) {
  database.write([&](Connection& connection) {
    Query widen(connection, R"sql(
      UPDATE unpredicted_imports
      SET imports = imports + 1, first_job = min(first_job, ?), first_start = min(first_start, ?))sql");
    if (widen.with(first_job, first_start).run() > 0) return;
    Query(connection, "INSERT INTO unpredicted_imports VALUES (1, ?, ?)").with(first_job, first_start).run();
  });
}

void save_imported_predictions(Database& database, std::span<const RowPrediction> predictions) {
  database.write([&](Connection& connection) {
    Query save(connection, R"sql(
      UPDATE jobs SET predicted_seconds = ?2, predicted_low_seconds = ?3, predicted_high_seconds = ?4
      WHERE job = ?1 AND imported
        AND (predicted_seconds, predicted_low_seconds, predicted_high_seconds) IS NOT (?2, ?3, ?4))sql");
    constexpr std::optional<double> none;
    for (const auto& [row, prediction] : predictions) {
      (prediction ? save.with(row, prediction->seconds, prediction->low_seconds, prediction->high_seconds)
                  : save.with(row, none, none, none))
          .run();
    }
  });
}

void mark_imports_predicted(Database& database, const UnpredictedImports& imports) {
  database.write([&](Connection& connection) {
    Query(connection, "DELETE FROM unpredicted_imports WHERE imports = ? AND first_job = ?")
        .with(imports.imports, imports.first_job)
        .run();
  });
}

}  // namespace sadvise::db
