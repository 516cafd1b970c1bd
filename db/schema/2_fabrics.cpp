#include "db/schema/scripts.hpp"

namespace sadvise::db {

const char* const schema_2_fabrics = R"sql(
)sql";

}  // namespace sadvise::db
