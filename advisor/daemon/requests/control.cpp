#include <fmt/core.h>

#include <ctime>

#include "advisor/daemon/requests/context.hpp"
#include "advisor/system/accounts.hpp"

namespace sadvise::daemon {

namespace {

constexpr std::size_t max_reason_length = 500;

std::string one_line(const std::string& reason) {
  if (reason.size() > max_reason_length)
    throw Error(fmt::format("the reason is longer than {} bytes", max_reason_length));
  return printable(trimmed(reason));
}

std::string as_clause(const std::string& reason) { return reason.empty() ? "" : " Reason: " + reason; }

protocol::Done answer_pause(const protocol::Pause& request, const Context& context) {
  jobs::JobService& service = context.service;
  const PauseOrder order{std::time(nullptr), user_name(context.caller.user_id), one_line(request.reason)};
  if (order.reason.empty()) throw Error("cannot pause without a reason");
  std::string extent = "until `sadvise resume`";
  try {
    service.pause.begin(order);
  } catch (const Error& error) {
    extent += fmt::format(" or a restart ({})", error.what());
  }
  service.steering.cancel();
  service.weights.lift_tier(Clock::now());
  return {fmt::format("No job is changed {}.{}", extent, as_clause(order.reason))};
}

protocol::Done answer_resume(const protocol::Resume& request, const Context& context) {
  const std::string reason = one_line(request.reason);
  const bool was_paused = context.service.pause.end();
  return {(was_paused ? "The pause has ended." : "There was no pause.") + as_clause(reason)};
}

protocol::Done answer_reload(const protocol::Reload& request, const Context& context) {
  const std::string reason = one_line(request.reason);
  jobs::Settings& settings = context.service.settings;
  try {
    settings.reload(context.models);
  } catch (const Error& error) {
    log_change(context, "reload", error.what());
    throw;
  }
  context.service.incomplete_nodes.clear();
  return {fmt::format("Now following {}, {}.{}", settings.describe(), settings.present()->describe_modes(),
                      as_clause(reason))};
}

protocol::Done answer_prune_jobs(const protocol::PruneJobs& request, const Context& context) {
  protocol::Done done = queries::prune_jobs(request, context);
  context.models.relearn();
  return done;
}

protocol::Done answer_forget_user(const protocol::ForgetUser& request, const Context& context) {
  context.service.records.store();
  protocol::Done done = queries::forget_user(request, context);
  context.service.records.erase_stored_events();
  context.models.relearn();
  return done;
}

}  // namespace

Routes control_routes() {
  return {route(Access::admin, answer_pause), route(Access::admin, answer_resume),
          route(Access::admin, answer_reload), route(Access::admin, answer_prune_jobs),
          route(Access::admin, answer_forget_user)};
}

}  // namespace sadvise::daemon
