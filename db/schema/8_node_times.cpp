#include "db/schema/scripts.hpp"

namespace sadvise::db {

const char* const schema_8_node_times = R"sql(
-- Of each job's longest profile.
CREATE TABLE node_times (
  job                       INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
  position                  INTEGER NOT NULL,  -- in the order of the nodes' first ranks
  step                      TEXT NOT NULL,
  node                      TEXT NOT NULL,
  ranks                     INTEGER NOT NULL,
  busy_seconds              REAL NOT NULL,
  incoming_seconds_per_byte REAL,
  PRIMARY KEY (job, position)
) WITHOUT ROWID;
)sql";

}  // namespace sadvise::db
