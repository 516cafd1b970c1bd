#include "db/schema/scripts.hpp"

namespace sadvise::db {

const char* const schema_12_fitted_history = R"sql(
CREATE INDEX runs_by_start ON jobs (started_at) WHERE elapsed_seconds IS NOT NULL AND name <> 'sadvise-probe';
CREATE INDEX recorded_jobs ON jobs (job) WHERE NOT imported;

-- At most one row: the last whole fit of a long history. Without it, all is fitted again. It has had the jobs up to
-- `last_job`, as they were at `last_change`.
CREATE TABLE fitted_history (
  inputs_digest TEXT NOT NULL,  -- of all else that it depends on
  last_job      INTEGER NOT NULL,
  last_change   INTEGER NOT NULL,
  checksum      TEXT NOT NULL,
  bytes         BLOB NOT NULL
);

-- Every end of a stored job, and every later change to what history learns from it. Triggers fill it, so that no writer
-- can forget to. A deletion outdates every fit, so it replaces all earlier rows by one without a job.
CREATE TABLE job_changes (change INTEGER PRIMARY KEY, job INTEGER);

CREATE TRIGGER job_changed
AFTER UPDATE OF cluster, submitted_at, restarts, name, user, partition, state, started_at, elapsed_seconds,
  time_limit_seconds, nodes, node_count, cpus, decision, tier_action, imported ON jobs
WHEN coalesce(new.elapsed_seconds, old.elapsed_seconds) IS NOT NULL AND
  (new.cluster, new.submitted_at, new.restarts, new.name, new.user, new.partition, new.state, new.started_at,
   new.elapsed_seconds, new.time_limit_seconds, new.nodes, new.node_count, new.cpus, new.decision, new.tier_action,
   new.imported) IS NOT
  (old.cluster, old.submitted_at, old.restarts, old.name, old.user, old.partition, old.state, old.started_at,
   old.elapsed_seconds, old.time_limit_seconds, old.nodes, old.node_count, old.cpus, old.decision, old.tier_action,
   old.imported)
BEGIN
  INSERT INTO job_changes (job) VALUES (new.job);
END;

CREATE TRIGGER step_added AFTER INSERT ON steps BEGIN
  INSERT INTO job_changes (job) SELECT job FROM jobs WHERE job = new.job AND elapsed_seconds IS NOT NULL;
END;

CREATE TRIGGER step_changed AFTER UPDATE ON steps BEGIN
  INSERT INTO job_changes (job) SELECT job FROM jobs WHERE job = new.job AND elapsed_seconds IS NOT NULL;
END;

CREATE TRIGGER resumption_added AFTER INSERT ON resumptions BEGIN
  INSERT INTO job_changes (job) SELECT job FROM jobs WHERE job = new.job AND elapsed_seconds IS NOT NULL;
END;

CREATE TRIGGER job_deleted AFTER DELETE ON jobs BEGIN
  INSERT INTO job_changes (job) VALUES (NULL);
  DELETE FROM job_changes WHERE change < (SELECT max(change) FROM job_changes);
END;

-- At most one row, while imported jobs wait for their predictions: the least key and start among them, and a count that
-- tells whether more have come.
CREATE TABLE unpredicted_imports (imports INTEGER NOT NULL, first_job INTEGER NOT NULL, first_start INTEGER NOT NULL);
INSERT INTO unpredicted_imports SELECT 1, 0, 0 FROM import_count WHERE imports > predicted_imports;
DROP TABLE import_count;
)sql";

}  // namespace sadvise::db
