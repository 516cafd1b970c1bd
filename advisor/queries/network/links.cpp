#include <algorithm>
#include <map>

#include "advisor/queries/handlers.hpp"
#include "advisor/queries/network/node_rows.hpp"
#include "models/network/fit/readings.hpp"

namespace sadvise::queries {
namespace {

struct UsualLink {
  /// Nothing where no two rates are known.
  std::optional<double> seconds_per_byte;
  double nominal_mb_s = 0;

  bool outruns(const Link& link) const { return link.nominal_mb_s > 0 && link.nominal_mb_s < nominal_mb_s; }
};

/// By a measurement or by a fabric dump, and not by the configuration or by its peers.
bool has_known_rate(const Link& link) { return link.nominal_mb_s > 0 || link.seconds_per_byte.measured(); }

/// Of two in the middle it takes the faster, so that a fault in half of the links still shows.
UsualLink usual_among(const Cluster& cluster, const std::vector<LinkId>& links) {
  std::vector<double> speeds;
  std::vector<double> costs;
  for (const LinkId id : links) {
    const Link& link = cluster.links()[id];
    if (link.nominal_mb_s > 0) speeds.push_back(link.nominal_mb_s);
    if (has_known_rate(link)) costs.push_back(link.seconds_per_byte.value);
  }
  if (speeds.empty() && costs.size() < 2) return {};
  std::ranges::sort(speeds);
  return {lower_quantile(costs, 0.5), speeds.empty() ? 0 : speeds[speeds.size() / 2]};
}

protocol::LinkRow link_row(const Cluster& cluster, LinkId up, const UsualLink& usual) {
  const Link& link = cluster.links()[up];
  const Figure& cost = link.seconds_per_byte;
  protocol::LinkRow row{cluster.name_of(link.from), cluster.name_of(link.to), rate_of(cost),
                        link.latency_seconds};
  if (has_known_rate(link) && usual.seconds_per_byte)
    row.slowdown = std::min(cost.value / *usual.seconds_per_byte, max_slowdown);
  if (link.nominal_mb_s > 0) row.nominal_mb_s = link.nominal_mb_s;
  if (link.port > 0) {
    row.from_port = link.port;
    row.to_port = cluster.links()[reverse_of(up)].port;
  }
  row.below_peers = usual.outruns(link) || (cost.measured() && row.slowdown >= suspect_slowdown);
  return row;
}

/// A finding also compares a link with peers that were never full, and so have no rate.
void add_findings(const Model& model, LinkId up, protocol::LinkRow& row) {
  for (const Finding& finding : model.network_findings) {
    if (finding.cleared_at || finding.link != up) continue;
    row.below_peers = true;
    if (finding.symptom == Symptom::bandwidth) row.slowdown = finding.slowdown.value_or(max_slowdown);
    if (carries_nothing(finding)) row.bandwidth = {0, 0, Source::imported, finding.since};
  }
}

}  // namespace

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
      protocol::LinkRow row = link_row(cluster, up, usual);
      if (!link.is_access()) add_findings(*model, up, row);
      if (request.slow ? row.below_peers : request.all || !link.is_access() || usual.outruns(link))
        list.links.push_back(std::move(row));
    }
  }
  std::ranges::copy_if(model->history().switches(), std::back_inserter(list.switches),
                       [](const Health& health) { return health.slowdown.has_value(); });
  return list;
}

Routes links_routes() { return {route(Access::anyone, list_links)}; }

}  // namespace sadvise::queries
