#include "db/schema/scripts.hpp"

namespace sadvise::db {

const char* const schema_7_timings = R"sql(
ALTER TABLE timings ADD COLUMN uncertainty_seconds REAL NOT NULL DEFAULT 0;  -- 0 if unknown
ALTER TABLE timings ADD COLUMN is_from_job INTEGER NOT NULL DEFAULT 0;
)sql";

}  // namespace sadvise::db
