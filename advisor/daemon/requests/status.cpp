#include <algorithm>

#include "advisor/daemon/requests/context.hpp"

namespace sadvise::daemon {

namespace {

bool is_steering_on(const std::string& name, const Context& context) {
  const bool has_selector = context.service.selector.is_connected(Clock::now());
  if (context.service.pause.order() || !(has_selector || context.service.steering.is_available()))
    return false;
  const auto view = context.service.monitor.latest();
  if (!view) return false;
  const auto node = std::ranges::find(view->snapshot.nodes, name, &SlurmNode::name);
  if (node == view->snapshot.nodes.end()) return false;
  const auto is_steered = [&](const std::string& partition) {
    const Policy policy = context.config.policy_for(partition);
    return policy.mode == Mode::apply && (policy.placement || (policy.suspect_tier && !has_selector));
  };
  // A weight affects all of a node's partitions, while the selector acts for each job alone.
  return has_selector ? std::ranges::any_of(node->partitions, is_steered)
                      : std::ranges::all_of(node->partitions, is_steered);
}

protocol::NodeDetail answer_get_node(const protocol::GetNode& request, const Context& context) {
  protocol::NodeDetail detail = queries::get_node(request, context);
  detail.is_steering = is_steering_on(request.name, context);
  return detail;
}

protocol::Status answer_get_status(const protocol::GetStatus& request, const Context& context) {
  protocol::Status status = queries::get_status(request, context);
  status.paused = context.service.pause.order();
  status.database_problem = context.service.database_status().problem;
  status.hints_problem = context.service.hints_problem();
  status.slurm_reachable = context.service.monitor.latest() != nullptr;
  status.can_set_weights = context.service.weights.can_be_set();
  status.requests_from_jobs = context.service.metrics.counts().answers;
  const auto [starts, decided, moved, missed] = context.service.selector.counts();
  status.selector = {context.service.selector.is_connected(Clock::now()), starts, decided, moved, missed};
  return status;
}

}  // namespace

Routes status_routes() {
  return {route(Access::anyone, answer_get_node), route(Access::anyone, answer_get_status)};
}

}  // namespace sadvise::daemon
