#include "db/schema/scripts.hpp"

namespace sadvise::db {

const char* const schema_2_fabrics = R"sql(
-- What only a fabric dump tells.
ALTER TABLE vertices ADD COLUMN guid INTEGER;
ALTER TABLE cables ADD COLUMN mb_s REAL NOT NULL DEFAULT 0;
ALTER TABLE cables ADD COLUMN lower_port INTEGER NOT NULL DEFAULT 0;
ALTER TABLE cables ADD COLUMN upper_port INTEGER NOT NULL DEFAULT 0;

CREATE TABLE forwarding_tables (
  switch_guid INTEGER PRIMARY KEY,
  ports       BLOB NOT NULL  -- a byte for each LID; 255 is none
);
)sql";

}  // namespace sadvise::db
