#include <fmt/core.h>

#include <ctime>
#include <map>

#include "advisor/formats/hostlist.hpp"
#include "advisor/service/handlers.hpp"
#include "advisor/service/node_rows.hpp"
#include "models/statistics/sample.hpp"

namespace sadvise::service {

template <>
protocol::NodeList handle(const protocol::ListNodes& request, const Context& context) {
  const auto model = context.knowledge.model();
  return {
      node_rows(*model, request.nodelist.empty() ? known_nodes(*model) : expand_hostlist(request.nodelist))};
}

template <>
protocol::NodeDetail handle(const protocol::GetNode& request, const Context& context) {
  const auto model = context.knowledge.learned_model();
  protocol::NodeDetail detail{node_rows(*model, {request.name}).front()};
  if (const Health* health = model->history().find_node(request.name)) detail.history = *health;
  if (const auto id = model->network ? model->network->cluster.find_node(request.name) : std::nullopt) {
    const Node& measured = model->measured->cluster.nodes()[*id];
    detail.avoided = model->network->cluster.nodes()[*id].verdict == Verdict::suspect;
    detail.probe_verdict = measured.verdict;
    if (measured.slowdown) detail.probe_slowdown = measured.slowdown->value;
  }
  const Resets& resets = model->lessons->options.resets;
  if (resets.contains(request.name)) detail.reset_at = resets.at(request.name);
  return detail;
}

template <>
protocol::Done handle(const protocol::ResetNodes& request, const Context& context) {
  std::vector<std::string> names;
  for (const protocol::NodeRow& row :
       node_rows(*context.knowledge.learned_model(), expand_hostlist(request.nodelist))) {
    names.push_back(row.name);
  }
  if (names.empty()) throw Error("cannot reset: no node was named");
  db::reset_nodes(context.database, names, std::time(nullptr));
  context.knowledge.refit();
  context.knowledge.relearn();
  return {fmt::format("Earlier jobs and probes no longer count against {}.", compress_hostlist(names))};
}

template <>
protocol::LinkList handle(const protocol::ListLinks& request, const Context& context) {
  const auto model = context.knowledge.model();
  const Cluster& cluster = model->require_network().cluster;
  std::map<std::uint32_t, std::vector<const Link*>> by_tier;
  for (std::uint32_t cable = 0; cable < cluster.links().size() / 2; ++cable) {
    const Link& link = cluster.links()[upward_link(cable)];
    if (request.all || !link.is_access())
      by_tier[link.is_access() ? 0 : 1 + cluster.switches()[link.from.index].level].push_back(&link);
  }

  protocol::LinkList list;
  for (const auto& [tier, links] : by_tier) {
    std::vector<double> costs;
    for (const Link* link : links) costs.push_back(link->seconds_per_byte.value);
    const double usual = median(costs);
    for (const Link* link : links) {
      const Figure& cost = link->seconds_per_byte;
      list.links.push_back({cluster.name_of(link->from), cluster.name_of(link->to), rate_of(cost),
                            link->latency_seconds,
                            cost.measured() ? std::optional(cost.value / usual) : std::nullopt});
    }
  }
  std::ranges::copy_if(model->history().switches(), std::back_inserter(list.switches),
                       [](const Health& health) { return health.slowdown.has_value(); });
  return list;
}

}  // namespace sadvise::service
