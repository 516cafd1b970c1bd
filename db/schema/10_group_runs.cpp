#include "db/schema/scripts.hpp"

namespace sadvise::db {

const char* const schema_10_group_runs = R"sql(
-- The latest result of a benchmark that gives one rate for a set of nodes.
CREATE TABLE group_runs (
  test     TEXT NOT NULL,
  nodes    TEXT NOT NULL,  -- names with commas between
  mb_s     REAL NOT NULL,
  taken_at INTEGER NOT NULL,
  PRIMARY KEY (test, nodes)
) WITHOUT ROWID;
)sql";

}  // namespace sadvise::db
