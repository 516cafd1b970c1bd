#include <map>
#include <numeric>

#include "advisor/formats/hostlist.hpp"
#include "advisor/protocol/network.hpp"
#include "advisor/service/handlers.hpp"
#include "models/network/lmo.hpp"
#include "models/statistics/sample.hpp"

namespace sadvise::service {
namespace {

protocol::Rate rate_of(const Figure& seconds_per_byte) {
  const double mb_s = 1e-6 / seconds_per_byte.value;
  return {mb_s, mb_s * seconds_per_byte.uncertainty / seconds_per_byte.value, seconds_per_byte.source, seconds_per_byte.measured_at};
}

}  // namespace

template <>
protocol::NodeList handle(const protocol::ListNodes& request, const Context& context) {
  const auto model = context.knowledge.model();
  const Cluster& cluster = model->require_network().cluster;
  std::vector<NodeId> ids(cluster.nodes().size());
  std::iota(ids.begin(), ids.end(), 0);
  if (!request.nodelist.empty()) ids = cluster.ids_of(expand_hostlist(request.nodelist));

  std::vector<double> host_costs;
  for (const Node& node : cluster.nodes()) host_costs.push_back(node.seconds_per_byte.value);
  const double peers_cost = median(host_costs);

  protocol::NodeList list;
  for (const NodeId id : ids) {
    const Node& node = cluster.nodes()[id];
    Figure cost = access_cost(cluster, id);
    cost.value += node.seconds_per_byte.value + peers_cost;
    list.nodes.push_back({node.name, cluster.switches()[cluster.leaf_of(id)].name, rate_of(cost), node.fixed_delay_seconds,
                          node.seconds_per_byte, node.slowdown, node.verdict});
  }
  return list;
}

template <>
protocol::LinkList handle(const protocol::ListLinks& request, const Context& context) {
  const auto model = context.knowledge.model();
  const Cluster& cluster = model->require_network().cluster;
  std::map<std::uint32_t, std::vector<const Link*>> by_tier;
  for (std::uint32_t cable = 0; cable < cluster.links().size() / 2; ++cable) {
    const Link& link = cluster.links()[upward_link(cable)];
    if (request.all || !link.is_access()) by_tier[link.is_access() ? 0 : 1 + cluster.switches()[link.from.index].level].push_back(&link);
  }

  protocol::LinkList list;
  for (const auto& [tier, links] : by_tier) {
    std::vector<double> costs;
    for (const Link* link : links) costs.push_back(link->seconds_per_byte.value);
    const double usual = median(costs);
    for (const Link* link : links) {
      const Figure& cost = link->seconds_per_byte;
      list.links.push_back({cluster.name_of(link->from), cluster.name_of(link->to), rate_of(cost), link->latency_seconds,
                            cost.measured() ? std::optional(cost.value / usual) : std::nullopt});
    }
  }
  return list;
}

}  // namespace sadvise::service
