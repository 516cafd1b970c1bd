#include "db/schema/scripts.hpp"

namespace sadvise::db {

const char* const schema_4_operations = R"sql(
CREATE TABLE audit (
  entry   INTEGER PRIMARY KEY,
  made_at INTEGER NOT NULL,
  user    TEXT NOT NULL,
  action  TEXT NOT NULL,
  detail  TEXT NOT NULL
);

CREATE TABLE losses (
  kind            TEXT PRIMARY KEY,
  count           INTEGER NOT NULL,
  last_counted_at INTEGER NOT NULL
) WITHOUT ROWID;

-- One row: the number of the last note of the daemon's spool up to which all are stored here.
CREATE TABLE spool_position (stored_through INTEGER NOT NULL);
INSERT INTO spool_position VALUES (0);

-- As slurmctld gave it. While a name cannot be looked up, `user` holds this number too.
ALTER TABLE jobs ADD COLUMN user_id INTEGER;
CREATE INDEX jobs_without_name ON jobs (user_id) WHERE user = CAST(user_id AS TEXT);

CREATE INDEX jobs_without_end ON jobs (cluster) WHERE elapsed_seconds IS NULL AND NOT imported;
CREATE INDEX jobs_by_decision ON jobs (decision) WHERE decision IS NOT NULL;
CREATE INDEX probe_jobs ON jobs (started_at) WHERE name = 'sadvise-probe';
)sql";

}  // namespace sadvise::db
