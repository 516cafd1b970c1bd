#include "db/schema/scripts.hpp"

namespace sadvise::db {

const char* const schema_6_selector = R"sql(
-- 1 if the selector asked for it, for one run of one job. 0 if it was made at the submission.
ALTER TABLE decisions ADD COLUMN is_at_start INTEGER NOT NULL DEFAULT 0;
)sql";

}  // namespace sadvise::db
