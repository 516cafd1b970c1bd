#include "db/schema/scripts.hpp"

namespace sadvise::db {

// Earlier steps keep their records as they are, since nothing more can be learned of them.
const char* const schema_5_confirmations = R"sql(
ALTER TABLE steps ADD COLUMN awaits_mpirun INTEGER NOT NULL DEFAULT 0;
ALTER TABLE steps ADD COLUMN awaits_confirmation INTEGER NOT NULL DEFAULT 0;

CREATE TABLE resumptions (
  job               INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
  resumed_at        INTEGER NOT NULL,
  suspended_seconds INTEGER NOT NULL,  -- all the job's suspensions until then
  PRIMARY KEY (job, resumed_at)
) WITHOUT ROWID;
)sql";

}  // namespace sadvise::db
