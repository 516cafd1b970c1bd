#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <map>

#include "advisor/formats/text/hostlist.hpp"
#include "advisor/queries/handlers.hpp"
#include "advisor/queries/network/node_rows.hpp"
#include "models/network/fit/lmo.hpp"

namespace sadvise::queries {
namespace {

struct UsualLink {
  double seconds_per_byte = 0;
  double nominal_mb_s = 0;

  bool outruns(const Link& link) const { return link.nominal_mb_s > 0 && link.nominal_mb_s < nominal_mb_s; }
};

/// Of two in the middle it takes the faster, so that a fault in half of the links still shows.
UsualLink usual_among(const Cluster& cluster, const std::vector<LinkId>& links) {
  std::vector<double> speeds;
  for (const LinkId id : links) {
    if (const double speed = cluster.links()[id].nominal_mb_s; speed > 0) speeds.push_back(speed);
  }
  std::vector<double> costs;
  for (const LinkId id : links) {
    const Link& link = cluster.links()[id];
    if (speeds.empty() || link.nominal_mb_s > 0 || link.seconds_per_byte.measured())
      costs.push_back(link.seconds_per_byte.value);
  }
  std::ranges::sort(costs);
  std::ranges::sort(speeds);
  return {costs[(costs.size() - 1) / 2], speeds.empty() ? 0 : speeds[speeds.size() / 2]};
}

protocol::LinkRow row_of(const Cluster& cluster, LinkId up, const UsualLink& usual) {
  const Link& link = cluster.links()[up];
  const Figure& cost = link.seconds_per_byte;
  protocol::LinkRow row{cluster.name_of(link.from), cluster.name_of(link.to), rate_of(cost),
                        link.latency_seconds};
  if (cost.measured() || link.nominal_mb_s > 0) row.slowdown = cost.value / usual.seconds_per_byte;
  if (link.nominal_mb_s > 0) row.nominal_mb_s = link.nominal_mb_s;
  if (link.port > 0) {
    row.from_port = link.port;
    row.to_port = cluster.links()[reverse_of(up)].port;
  }
  row.below_peers = usual.outruns(link) || (cost.measured() && *row.slowdown >= suspect_slowdown);
  return row;
}

}  // namespace

protocol::NodeList list_nodes(const protocol::ListNodes& request, const Context& context) {
  const auto model = context.models.model();
  return {
      node_rows(*model, request.nodelist.empty() ? known_nodes(*model) : expand_hostlist(request.nodelist))};
}

protocol::NodeDetail get_node(const protocol::GetNode& request, const Context& context) {
  const auto model = context.models.learned_model();
  protocol::NodeDetail detail{node_rows(*model, {request.name}).front()};
  if (const Health* health = model->history().find_node(request.name)) detail.history = *health;
  if (const auto id = model->network ? model->network->cluster.find_node(request.name) : std::nullopt) {
    const Node& measured = model->measured->cluster.nodes()[*id];
    detail.avoided = model->network->cluster.nodes()[*id].verdict == Verdict::suspect;
    detail.probe_verdict = measured.verdict;
    if (measured.slowdown) detail.probe_slowdown = measured.slowdown->value;
  }
  const Resets& resets = model->history_model->options.resets;
  if (resets.contains(request.name)) detail.reset_at = resets.at(request.name);
  return detail;
}

protocol::Done reset_nodes(const protocol::ResetNodes& request, const Context& context) {
  std::vector<std::string> names;
  for (const protocol::NodeRow& row :
       node_rows(*context.models.learned_model(), expand_hostlist(request.nodelist))) {
    names.push_back(row.name);
  }
  if (names.empty()) throw Error("cannot reset: no node was named");
  db::reset_nodes(context.database, names, std::time(nullptr));
  context.models.refit();
  context.models.relearn();
  std::string summary =
      fmt::format("Earlier jobs and probes no longer count against {}.", compress_hostlist(names));
  if (const auto problem = context.hints_directory ? context.hints_directory->problem() : std::nullopt)
    summary += fmt::format(" `sadvise node check` keeps the old verdict while the daemon {}.", *problem);
  return {summary};
}

protocol::LinkList list_links(const protocol::ListLinks& request, const Context& context) {
  const auto model = context.models.model();
  const Cluster& cluster = model->require_network().cluster;
  std::map<std::uint32_t, std::vector<LinkId>> by_tier;
  for (LinkId up = 0; up < cluster.links().size(); up += 2) by_tier[cluster.tier_of(up)].push_back(up);

  protocol::LinkList list;
  for (const auto& [tier, links] : by_tier) {
    const UsualLink usual = usual_among(cluster, links);
    for (const LinkId up : links) {
      const Link& link = cluster.links()[up];
      protocol::LinkRow row = row_of(cluster, up, usual);
      if (request.slow ? row.below_peers : request.all || !link.is_access() || usual.outruns(link))
        list.links.push_back(std::move(row));
    }
  }
  std::ranges::copy_if(model->history().switches(), std::back_inserter(list.switches),
                       [](const Health& health) { return health.slowdown.has_value(); });
  return list;
}

Routes nodes_routes() {
  return {route(Access::anyone, list_nodes), route(Access::anyone, get_node),
          route(Access::admin, reset_nodes), route(Access::anyone, list_links)};
}

}  // namespace sadvise::queries
