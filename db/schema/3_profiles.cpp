#include "db/schema/scripts.hpp"

namespace sadvise::db {

const char* const schema_3_profiles = R"sql(
)sql";

}  // namespace sadvise::db
