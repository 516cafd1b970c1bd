#include "advisor/service/audit.hpp"

#include <spdlog/spdlog.h>

#include <ctime>

#include "advisor/system/accounts.hpp"
#include "db/upkeep_queries.hpp"

namespace sadvise::service {

void audit(const Context& context, const std::string& action, const std::string& detail) {
  const AuditEntry entry{std::time(nullptr), user_name(context.caller.user_id), action, detail};
  if (context.live != nullptr) spdlog::info("{} by {}: {}", action, entry.user, printable(detail));
  try {
    db::add_audit_entry(context.database, entry);
  } catch (const Error& error) {
    if (context.live != nullptr) spdlog::error("the audit misses that: {}", error.what());
  }
}

}  // namespace sadvise::service
