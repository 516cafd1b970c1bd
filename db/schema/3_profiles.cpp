#include "db/schema/scripts.hpp"

namespace sadvise::db {

const char* const schema_3_profiles = R"sql(
CREATE TABLE profiles (
  profile           INTEGER PRIMARY KEY,
  job               INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
  step              TEXT NOT NULL,  -- as in steps, whose row may come later
  ranks             INTEGER NOT NULL,
  run_seconds       REAL NOT NULL,
  mpi_seconds       REAL NOT NULL,
  least_mpi_seconds REAL NOT NULL,
  lines             TEXT NOT NULL,  -- as the preload reported them
  UNIQUE (job, step)
);
)sql";

}  // namespace sadvise::db
