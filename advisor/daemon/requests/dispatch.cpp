#include "advisor/daemon/requests/dispatch.hpp"

#include <fmt/core.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include "advisor/jobs/requests.hpp"
#include "advisor/queries/admin/audit.hpp"
#include "advisor/queries/routes.hpp"
#include "advisor/system/accounts.hpp"

namespace sadvise::daemon {

namespace {

const Routes& own_routes() {
  static const Routes all = [] {
    Routes joined;
    for (const Routes& some : {control_routes(), doctor_routes(), probe_routes(), status_routes()})
      joined.insert(joined.end(), some.begin(), some.end());
    return joined;
  }();
  return all;
}

void check_access(Access access, const Context& context) {
  const Config& config = context.config;
  const auto or_group = [](const std::string& group) {
    return group.empty() ? "" : " and the group " + group;
  };
  const std::string admins = fmt::format("root and {}{}", config.user, or_group(config.admin_group));
  if (protocol::needs_admin(access) && !context.caller.is_admin)
    throw Error(fmt::format("only {} may change anything in sadvise", admins), Fault::forbidden);
  if (access == Access::reader && !context.caller.sees_all_jobs())
    throw Error(fmt::format("only {}{} may see everyone's jobs and the daemon's affairs", admins,
                            or_group(config.reader_group)),
                Fault::forbidden);
}

std::string answer_command(const std::string& path, Access access, const std::string& body,
                           const Context& context) {
  check_access(access, context);
  const jobs::RequestLimiter::Ticket ticket =
      context.caller.is_admin
          ? nullptr
          : context.service.request_limiter.admit_command(context.caller.user_id, Clock::now());
  const auto* const own = protocol::find_route(own_routes(), path);
  protocol::Answer answer =
      own != nullptr ? own->answer(body, context) : queries::route_to(path).answer(body, context);
  if (answer.change) log_change(context, protocol::request_name(path), *answer.change);
  return std::move(answer.body);
}

}  // namespace

void log_change(const queries::Context& context, const std::string& action, const std::string& detail) {
  spdlog::info("{} by {}: {}", action, user_name(context.caller.user_id), printable(detail));
  try {
    queries::audit(context, action, detail);
  } catch (const Error& error) {
    spdlog::error("the audit misses that: {}", error.what());
  }
}

std::optional<Access> access_to(const std::string& path) {
  if (const auto* const found = protocol::find_route(jobs::routes(), path)) return found->access;
  if (const auto* const found = protocol::find_route(own_routes(), path)) return found->access;
  if (const auto* const found = protocol::find_route(queries::routes(), path)) return found->access;
  return std::nullopt;
}

protocol::Caller identify(std::uint32_t user_id, const std::string& path, const Config& config) {
  protocol::Caller caller{.user_id = user_id, .is_admin = user_id == 0 || user_id == getuid()};
  // A job must not wait for a directory server.
  if (caller.is_admin || access_to(path).value_or(Access::job) == Access::job) return caller;
  caller.is_admin = is_in_group(user_id, config.admin_group);
  caller.is_reader = is_in_group(user_id, config.reader_group);
  return caller;
}

std::string dispatch(const std::string& path, const std::string& body, const Context& context) {
  const std::optional<Access> access = access_to(path);
  if (!access) throw Error(fmt::format("there is no request {:.80}", path), Fault::not_found);
  const auto count = [&](std::string_view result) {
    context.service.metrics.count_request(protocol::request_name(path), result);
  };
  try {
    const jobs::Route* const of_job = protocol::find_route(jobs::routes(), path);
    std::string reply =
        of_job != nullptr
            ? jobs::answer(*of_job, body, {context.config, context.models, context.service, context.caller})
            : answer_command(path, *access, body, context);
    count("ok");
    return reply;
  } catch (const Error& error) {
    count(error.fault() == Fault::unavailable ? "unavailable" : "refused");
    throw;
  }
}

}  // namespace sadvise::daemon
