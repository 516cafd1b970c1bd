#include "db/migrations.hpp"

#include <fmt/core.h>

#include "db/connection.hpp"
#include "db/schema/scripts.hpp"
#include "models/core/error.hpp"

namespace sadvise::db {
namespace {

/// "SADV"
constexpr int application_id = 0x53414456;

}  // namespace

bool is_ours(Connection& database) {
  return Query(database, "PRAGMA application_id").only<int>() == application_id ||
         Query(database, "SELECT count(*) FROM sqlite_schema").only<int>() == 0;
}

std::size_t checked_version(Connection& database, std::size_t newest) {
  if (!is_ours(database)) throw Error("it belongs to another program");
  const std::size_t version = Query(database, "PRAGMA user_version").only<std::uint32_t>();
  if (version > newest) {
    throw Error(
        fmt::format("it has schema {}, and this release of sadvise knows schemas up to {}", version, newest));
  }
  return version;
}

std::span<const char* const> schema_scripts() {
  static const std::array scripts{schema_1_base,        schema_2_fabrics,       schema_3_profiles,
                                  schema_4_operations,  schema_5_confirmations, schema_6_selector,
                                  schema_7_timings,     schema_8_node_times,    schema_9_network_faults,
                                  schema_10_group_runs, schema_11_history,      schema_12_fitted_history};
  return scripts;
}

void migrate(Connection& database, std::span<const char* const> scripts) {
  if (checked_version(database, scripts.size()) == scripts.size()) return;
  Transaction transaction(database);
  // Asked again under the lock, since another process may have got there first.
  for (const char* const script : scripts.subspan(checked_version(database, scripts.size())))
    database.exec(script);
  database.exec(
      fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", application_id, scripts.size()));
  transaction.commit();
}

}  // namespace sadvise::db
