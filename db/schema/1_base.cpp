#include "db/schema/scripts.hpp"

namespace sadvise::db {

const char* const schema_1_base = R"sql(
CREATE TABLE vertices (
  origin   TEXT NOT NULL,     -- 'imported' or 'slurm'
  is_node  INTEGER NOT NULL,
  position INTEGER NOT NULL,
  name     TEXT NOT NULL,
  PRIMARY KEY (origin, is_node, position)
) WITHOUT ROWID;

CREATE TABLE cables (
  origin        TEXT NOT NULL,
  position      INTEGER NOT NULL,
  lower_is_node INTEGER NOT NULL,
  lower         INTEGER NOT NULL,  -- positions in vertices
  upper         INTEGER NOT NULL,
  PRIMARY KEY (origin, position)
) WITHOUT ROWID;

CREATE TABLE surveys (
  survey   INTEGER PRIMARY KEY,
  source   TEXT NOT NULL,
  taken_at INTEGER NOT NULL
);

CREATE TABLE observations (
  survey      INTEGER NOT NULL REFERENCES surveys ON DELETE CASCADE,
  kind        TEXT NOT NULL,
  nodes       TEXT NOT NULL,  -- names with commas between
  bytes       INTEGER NOT NULL,
  seconds     REAL NOT NULL,
  uncertainty REAL NOT NULL
);
CREATE INDEX observations_by_survey ON observations (survey);

CREATE TABLE timings (
  library        TEXT NOT NULL,
  collective     TEXT NOT NULL,
  algorithm      TEXT NOT NULL,
  segment_bytes  INTEGER NOT NULL,
  nodes          INTEGER NOT NULL,
  tasks_per_node INTEGER NOT NULL,
  bytes          INTEGER NOT NULL,
  node_names     TEXT NOT NULL,  -- with commas between; empty if unknown
  seconds        REAL NOT NULL,
  taken_at       INTEGER NOT NULL,
  PRIMARY KEY (library, collective, algorithm, segment_bytes, nodes, tasks_per_node, bytes, node_names)
) WITHOUT ROWID;

CREATE TABLE node_resets (
  node        TEXT PRIMARY KEY,
  reset_at    INTEGER NOT NULL,
  last_survey INTEGER NOT NULL  -- the newest that no longer counts for the node
) WITHOUT ROWID;

CREATE TABLE decisions (
  decision             INTEGER PRIMARY KEY,
  token                TEXT NOT NULL UNIQUE,
  decided_at           INTEGER NOT NULL,
  user_id              INTEGER NOT NULL,
  mode                 TEXT NOT NULL,
  words                TEXT NOT NULL,
  request              TEXT NOT NULL,
  action               TEXT NOT NULL,
  reason_code          TEXT NOT NULL,
  reason               TEXT NOT NULL,
  baseline_nodes       TEXT,  -- hostlists from here on
  baseline_seconds     REAL,
  baseline_uncertainty REAL,
  advised_nodes        TEXT,
  advised_seconds      REAL,
  advised_uncertainty  REAL
);

CREATE TABLE jobs (
  job                    INTEGER PRIMARY KEY,
  cluster                TEXT NOT NULL,
  id                     TEXT NOT NULL,
  submitted_at           INTEGER NOT NULL,
  restarts               INTEGER NOT NULL,
  name                   TEXT NOT NULL,
  user                   TEXT NOT NULL,
  account                TEXT NOT NULL,
  partition              TEXT NOT NULL,
  state                  TEXT NOT NULL,
  started_at             INTEGER,
  elapsed_seconds        REAL,
  time_limit_seconds     INTEGER,
  nodes                  TEXT NOT NULL,
  node_count             INTEGER NOT NULL,
  tasks                  INTEGER,
  predicted_seconds      REAL,
  predicted_low_seconds  REAL,
  predicted_high_seconds REAL,
  decision               INTEGER REFERENCES decisions ON DELETE SET NULL,  -- an array's tasks share one
  tier_action            TEXT,  -- null unless the daemon saw the job start
  tier_reason_code       TEXT,
  tier_reason            TEXT,
  imported               INTEGER NOT NULL,
  raw_id                 INTEGER,  -- null where it is the same as id
  cpus                   INTEGER,
  UNIQUE (id, cluster, submitted_at, restarts)
);
CREATE INDEX jobs_by_raw_id ON jobs (raw_id) WHERE raw_id IS NOT NULL;

CREATE TABLE steps (
  job               INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
  id                TEXT NOT NULL,
  launched_at       INTEGER NOT NULL,
  nodes             TEXT NOT NULL,
  tasks             INTEGER NOT NULL,
  program           TEXT NOT NULL,
  words             TEXT NOT NULL,
  libraries         TEXT NOT NULL,
  hints_action      TEXT NOT NULL,
  hints_reason_code TEXT NOT NULL,
  hints_reason      TEXT NOT NULL,
  hint_summary      TEXT NOT NULL,
  variables         TEXT NOT NULL,
  order_action      TEXT NOT NULL,
  order_reason_code TEXT NOT NULL,
  order_reason      TEXT NOT NULL,
  ordered_nodes     TEXT NOT NULL,
  elapsed_seconds   REAL,
  UNIQUE (job, id)
);
)sql";

}  // namespace sadvise::db
