#include "advisor/queries/admin/audit.hpp"

#include <ctime>

#include "advisor/system/accounts.hpp"
#include "db/maintenance_queries.hpp"

namespace sadvise::queries {

void audit(const Context& context, const std::string& action, const std::string& detail) {
  db::add_audit_entry(context.database,
                      {std::time(nullptr), user_name(context.caller.user_id), action, detail});
}

}  // namespace sadvise::queries
