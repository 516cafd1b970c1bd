#include <fmt/core.h>

#include <algorithm>

#include "advisor/daemon/requests/context.hpp"

namespace sadvise::daemon {

namespace {

std::vector<std::string> idle_nodes(std::string partition, const Context& context) {
  const auto model = context.models.model();
  const Cluster& cluster = model->require_network().cluster;
  const auto view = context.service.monitor.fresh(std::chrono::seconds(5));
  if (!view) throw Error("cannot tell which nodes are idle while slurmctld does not answer; give --nodelist");
  for (const SlurmPartition& each : view->snapshot.partitions) {
    if (partition.empty() && each.is_default) partition = each.name;
  }
  std::vector<std::string> names;
  for (const SlurmNode& node : view->snapshot.nodes) {
    const bool is_free = node.occupancy == Occupancy::idle || node.occupancy == Occupancy::completing;
    if (is_free && std::ranges::count(node.partitions, partition) > 0 && cluster.find_node(node.name))
      names.push_back(node.name);
  }
  if (names.size() < 2) {
    throw Error(fmt::format(
        "cannot probe partition '{}': fewer than two of its nodes are idle; --nodelist waits for busy ones",
        partition));
  }
  return names;
}

template <class Request, auto plan_on>
typename Request::Reply plan_on_idle_nodes(const Request& request, const Context& context) {
  return plan_on(request.nodelist.empty() ? idle_nodes(request.partition, context) : queries::IdleNodes{},
                 request, context);
}

}  // namespace

Routes probe_routes() {
  return {route(Access::admin, plan_on_idle_nodes<protocol::PlanProbe, queries::plan_probe_on>),
          route(Access::admin, plan_on_idle_nodes<protocol::PlanTimings, queries::plan_timings_on>),
          route(Access::anyone, plan_on_idle_nodes<protocol::PlanLoad, queries::plan_load_on>)};
}

}  // namespace sadvise::daemon
