#include "db/schema/scripts.hpp"

namespace sadvise::db {

const char* const schema_4_operations = R"sql(
)sql";

}  // namespace sadvise::db
