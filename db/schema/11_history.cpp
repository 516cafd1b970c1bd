#include "db/schema/scripts.hpp"

namespace sadvise::db {

const char* const schema_11_history = R"sql(
-- From the features and the hardware that Slurm last showed. A node that has left Slurm keeps its row.
CREATE TABLE node_types (
  node TEXT PRIMARY KEY,
  type TEXT NOT NULL
) WITHOUT ROWID;

-- The latest result of `sensitivity` for each program and size.
CREATE TABLE sensitivities (
  user        TEXT NOT NULL,
  tag         TEXT NOT NULL,
  program     TEXT NOT NULL,
  nodes       INTEGER NOT NULL,
  measured_at INTEGER NOT NULL,
  sigma       REAL NOT NULL,
  sigma_low   REAL NOT NULL,
  sigma_high  REAL NOT NULL,
  PRIMARY KEY (user, tag, program, nodes)
) WITHOUT ROWID;

-- One row. The predictions of imported jobs are derived, but are kept in their rows so that a list of jobs needs
-- no fit. They are out of date while `imports` is above `predicted_imports`.
CREATE TABLE import_count (imports INTEGER NOT NULL, predicted_imports INTEGER NOT NULL);
INSERT INTO import_count VALUES (EXISTS (SELECT 1 FROM jobs WHERE imported), 0);
)sql";

}  // namespace sadvise::db
