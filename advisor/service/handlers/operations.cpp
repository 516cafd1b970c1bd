#include "advisor/protocol/operations.hpp"

#include <fmt/core.h>

#include <ctime>

#include "advisor/service/audit.hpp"
#include "advisor/service/handlers.hpp"
#include "advisor/service/live/live.hpp"
#include "advisor/system/accounts.hpp"
#include "db/upkeep_queries.hpp"

namespace sadvise::service {
namespace {

constexpr std::size_t max_reason_length = 500;

Live& daemon_for(const char* action, const Context& context) {
  if (context.live == nullptr)
    throw Error(fmt::format("cannot {} a file: that is for the daemon, so leave out --db", action));
  return *context.live;
}

std::string one_line(const std::string& reason) {
  if (reason.size() > max_reason_length)
    throw Error(fmt::format("the reason is longer than {} bytes", max_reason_length));
  return printable(trimmed(reason));
}

std::string as_clause(const std::string& reason) { return reason.empty() ? "" : " Reason: " + reason; }

std::optional<std::uint32_t> id_of(const std::string& user) {
  try {
    return find_account(user).user_id;
  } catch (const Error&) {
    return parse_count(user);  // the account may be long gone
  }
}

}  // namespace

template <>
protocol::Done handle(const protocol::Pause& request, const Context& context) {
  Live& live = daemon_for("pause", context);
  const PauseOrder order{std::time(nullptr), user_name(context.caller.user_id), one_line(request.reason)};
  if (order.reason.empty()) throw Error("cannot pause without a reason");
  std::string extent = "until `sadvise resume`";
  try {
    live.pause.begin(order);
  } catch (const Error& error) {
    extent += fmt::format(" or a restart ({})", error.what());
  }
  live.weights.close_any_lease();
  live.weights.lift_tier(Clock::now());
  return {fmt::format("No job is changed {}.{}", extent, as_clause(order.reason))};
}

template <>
protocol::Done handle(const protocol::Resume& request, const Context& context) {
  const std::string reason = one_line(request.reason);
  const bool was_paused = daemon_for("resume", context).pause.end();
  return {(was_paused ? "The pause has ended." : "There was no pause.") + as_clause(reason)};
}

template <>
protocol::Done handle(const protocol::Reload& request, const Context& context) {
  const std::string reason = one_line(request.reason);
  Settings& settings = daemon_for("reload", context).settings;
  try {
    settings.reload(context.knowledge);
  } catch (const Error& error) {
    audit(context, "reload", error.what());
    throw;
  }
  return {fmt::format("Now following {}, in mode {}.{}", settings.describe(),
                      name_of(settings.present()->policy.mode), as_clause(reason))};
}

template <>
protocol::AuditList handle(const protocol::ListAudit& request, const Context& context) {
  return {db::load_audit(context.database, request.since.value_or(0))};
}

template <>
protocol::Done handle(const protocol::NoteBackup& request, const Context&) {
  return {fmt::format("Wrote a checked copy to {}.", request.file)};
}

template <>
protocol::Done handle(const protocol::PruneJobs& request, const Context& context) {
  if (request.before > std::time(nullptr)) throw Error("cannot prune: that time lies in the future");
  const std::size_t count = db::prune_jobs(context.database, request.before);
  if (context.live != nullptr) context.knowledge.relearn();
  return {fmt::format("Deleted {} jobs.", count)};
}

template <>
protocol::Done handle(const protocol::ForgetUser& request, const Context& context) {
  if (request.user.empty()) throw Error("cannot forget: no user was named");
  if (context.live != nullptr) context.live->ledger.store();
  const std::optional<std::uint32_t> user_id = id_of(request.user);
  const std::string name = user_id && parse_count(request.user) ? user_name(*user_id) : request.user;
  const std::size_t count = db::forget_user(context.database, name, user_id);
  if (count == 0 && !user_id)
    throw Error(fmt::format("cannot forget '{:.80}': there is no account and no job of that name", name),
                Fault::not_found);
  if (context.live != nullptr) {
    context.live->ledger.erase_stored_notes();
    context.knowledge.relearn();
  }
  // Without the name, since the audit keeps this.
  return {
      fmt::format("Deleted {} jobs of one user. Older backups still hold them, so make a new one.", count)};
}

}  // namespace sadvise::service
