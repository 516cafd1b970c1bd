#include "advisor/protocol/operations.hpp"

#include <fmt/core.h>

#include <ctime>

#include "advisor/formats/text/table.hpp"
#include "advisor/queries/handlers.hpp"
#include "advisor/system/accounts.hpp"
#include "db/maintenance_queries.hpp"
#include "models/core/plural.hpp"

namespace sadvise::queries {
namespace {

std::optional<std::uint32_t> id_of(const std::string& user) {
  try {
    return find_account(user).user_id;
  } catch (const Error&) {
    return parse_count(user);  // the account may be long gone
  }
}

template <class Request>
protocol::Done refuse_without_daemon(const Request& /*request*/, const Context& /*context*/) {
  throw Error(fmt::format("cannot {} a file: that is for the daemon, so leave out --db",
                          protocol::request_name(Request::path)));
}

}  // namespace

protocol::AuditList list_audit(const protocol::ListAudit& request, const Context& context) {
  return {db::load_audit(context.database, request.since.value_or(0))};
}

protocol::Done record_backup(const protocol::RecordBackup& request, const Context&) {
  return {fmt::format("Wrote a checked copy to {}.", request.file)};
}

protocol::Done prune_jobs(const protocol::PruneJobs& request, const Context& context) {
  if (request.before > std::time(nullptr)) throw Error("cannot prune: that time lies in the future");
  const std::string cutoff = as_time(request.before);
  const std::size_t count = db::prune_jobs(context.database, request.before);
  return {fmt::format("Deleted {} that had ended by {}.", quantity(count, "job"), cutoff)};
}

protocol::Done forget_user(const protocol::ForgetUser& request, const Context& context) {
  if (request.user.empty()) throw Error("cannot forget: no user was named");
  const std::optional<std::uint32_t> user_id = id_of(request.user);
  const std::string name = user_id && parse_count(request.user) ? user_name(*user_id) : request.user;
  const std::size_t count = db::forget_user(context.database, name, user_id);
  if (count == 0 && !user_id)
    throw Error(fmt::format("cannot forget '{:.80}': there is no account and no job of that name", name),
                Fault::not_found);
  // Without the name, since the audit keeps this.
  return {fmt::format("Deleted {} of one user. Older backups still hold that user's jobs, so make a new one.",
                      quantity(count, "job"))};
}

Routes operations_routes() {
  return {route(Access::admin, refuse_without_daemon<protocol::Pause>),
          route(Access::admin, refuse_without_daemon<protocol::Resume>),
          route(Access::admin, refuse_without_daemon<protocol::Reload>),
          route(Access::reader, list_audit),
          route(Access::admin, record_backup),
          route(Access::admin, prune_jobs),
          route(Access::admin, forget_user)};
}

}  // namespace sadvise::queries
