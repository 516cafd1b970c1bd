#include "db/schema/scripts.hpp"

namespace sadvise::db {

// Earlier steps keep their records as they are, since nothing more can be learned of them.
const char* const schema_5_confirmations = R"sql(
ALTER TABLE steps ADD COLUMN awaits_mpirun INTEGER NOT NULL DEFAULT 0;
ALTER TABLE steps ADD COLUMN awaits_confirmation INTEGER NOT NULL DEFAULT 0;

-- Names with commas between. Until now they stood only in the summary, as the word before each line's colon.
ALTER TABLE steps ADD COLUMN hinted_collectives TEXT NOT NULL DEFAULT '';
WITH collectives (name) AS (VALUES ('bcast'), ('reduce'), ('allreduce'), ('allgather'), ('alltoall'),
                                   ('reduce_scatter'), ('gather'), ('scatter'), ('barrier'))
UPDATE steps SET hinted_collectives = coalesce(
  (SELECT group_concat(name) FROM collectives WHERE instr(char(10) || hint_summary, char(10) || name || ':')), '')
WHERE hint_summary <> '';

CREATE TABLE resumptions (
  job               INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
  resumed_at        INTEGER NOT NULL,
  suspended_seconds INTEGER NOT NULL,  -- all the job's suspensions until then
  PRIMARY KEY (job, resumed_at)
) WITHOUT ROWID;
)sql";

}  // namespace sadvise::db
