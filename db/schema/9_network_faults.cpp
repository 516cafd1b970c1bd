#include "db/schema/scripts.hpp"

namespace sadvise::db {

const char* const schema_9_network_faults = R"sql(
ALTER TABLE surveys ADD COLUMN needs_confirmation INTEGER NOT NULL DEFAULT 0;

-- It now holds every reset, not only a node's latest, and `node` may name a link or a switch.
ALTER TABLE node_resets RENAME TO latest_resets;
CREATE TABLE node_resets (
  node        TEXT NOT NULL,
  reset_at    INTEGER NOT NULL,
  last_survey INTEGER NOT NULL,  -- the newest that came before it
  reset       INTEGER PRIMARY KEY
);
INSERT INTO node_resets (node, reset_at, last_survey) SELECT * FROM latest_resets ORDER BY last_survey, reset_at;
DROP TABLE latest_resets;

-- The tables fitted_* hold the fit of the surveys and resets so far. They only save time: without their rows,
-- all is fitted again. Nodes and cables are numbered as in the network that `network_digest` identifies.
CREATE TABLE fitted_network (
  network_digest TEXT NOT NULL,
  last_survey    INTEGER NOT NULL,
  last_reset     INTEGER NOT NULL
);

CREATE TABLE fitted_hosts (
  node INTEGER PRIMARY KEY,
  fixed_seconds REAL, fixed_uncertainty REAL, fixed_source TEXT, fixed_measured_at INTEGER,
  byte_seconds REAL, byte_uncertainty REAL, byte_source TEXT, byte_measured_at INTEGER
);

CREATE TABLE fitted_cables (
  cable INTEGER PRIMARY KEY,
  latency_seconds REAL, latency_uncertainty REAL, latency_source TEXT, latency_measured_at INTEGER,
  byte_seconds REAL, byte_uncertainty REAL, byte_source TEXT, byte_measured_at INTEGER,
  ceiling_seconds REAL
);

CREATE TABLE fitted_standings (
  cable INTEGER, aspect TEXT, last_good_at INTEGER, since INTEGER, is_confirmed INTEGER, is_tentative INTEGER,
  own REAL, usual REAL, source TEXT, rivals INTEGER, rival INTEGER
);

CREATE TABLE fitted_dead_pairs (first_node INTEGER, second_node INTEGER, since INTEGER);

CREATE TABLE fitted_past_findings (
  kind TEXT, name TEXT, symptom TEXT, slowdown REAL, since INTEGER, cleared_at INTEGER, probability REAL,
  evidence TEXT, link INTEGER, last_good_at INTEGER
);
)sql";

}  // namespace sadvise::db
