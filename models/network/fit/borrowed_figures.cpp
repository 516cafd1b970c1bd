#include "models/network/fit/borrowed_figures.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "models/network/fit/fit_rates.hpp"
#include "models/statistics/sample.hpp"

namespace sadvise {
namespace {

/// The same figure of comparable parts, grouped by the name of their kind.
using Peers = std::map<std::string, std::vector<Figure*>>;

void fill_from_peers(const Peers& peers) {
  // Chosen by judgement: a figure that was not measured is never taken to be known to better than 10%.
  constexpr double min_relative_uncertainty = 0.1;
  for (const auto& [kind, figures] : peers) {
    std::vector<double> values;
    std::optional<UnixTime> newest;
    for (const Figure* figure : figures) {
      if (!figure->measured()) continue;
      values.push_back(figure->value);
      newest = std::max(newest, figure->measured_at);
    }
    if (values.empty()) continue;
    const Estimate center = robust_center(values);
    const double spread = center.uncertainty * std::sqrt(static_cast<double>(values.size()));
    for (Figure* figure : figures) {
      if (figure->measured()) continue;
      *figure = {center.value, std::max(spread, min_relative_uncertainty * center.value), Source::borrowed,
                 newest};
    }
  }
}

}  // namespace

void borrow_host_figures(Cluster& cluster) {
  Peers fixed;
  Peers per_byte;
  for (NodeId id = 0; id < cluster.nodes().size(); ++id) {
    Node& node = cluster.node(id);
    fixed[node.type].push_back(&node.fixed_delay_seconds);
    per_byte[node.type].push_back(&node.seconds_per_byte);
  }
  fill_from_peers(fixed);
  fill_from_peers(per_byte);
}

void borrow_link_figures(Cluster& cluster, const Cluster& configured, const FitState& state) {
  Peers latencies;
  Peers costs;
  Peers adapters;
  for (LinkId id = 0; id < cluster.links().size(); ++id) {
    Link& link = cluster.link(id);
    const Endpoint lower = cluster.links()[upward_link(cable_of(id))].from;
    // A link that came up at a lower speed is not like the others, measured or not.
    const std::string speed = std::to_string(std::lround(link.nominal_mb_s));
    const std::string kind = speed + (lower.is_node ? " type " + cluster.nodes()[lower.index].type
                                                    : " tier " + std::to_string(cluster.tier_of(id)));
    if (!link.seconds_per_byte.measured()) link.seconds_per_byte = configured.links()[id].seconds_per_byte;
    latencies[kind].push_back(&link.latency_seconds);
    // It may be the only one of its tier that was ever full, and so the only one with a rate.
    const bool is_slow_uplink = !lower.is_node && state.cables[cable_of(id)].in(Aspect::rate).since;
    if (!is_slow_uplink) costs[kind].push_back(&link.seconds_per_byte);
    if (lower.is_node) adapters[speed].push_back(&link.seconds_per_byte);
  }
  fill_from_peers(latencies);
  fill_from_peers(adapters);  // for the types of which no node is measured
  fill_from_peers(costs);

  // A link may have been seen to carry more than the rate that it borrowed from its peers. Its cost is then
  // lowered to at most that of its fastest transfer.
  for (LinkId id = 0; id < cluster.links().size(); ++id) {
    Figure& cost = cluster.link(id).seconds_per_byte;
    const std::optional<double>& ceiling = state.cables[cable_of(id)].ceiling;
    if (cost.measured() || !ceiling || cost.value <= *ceiling * same_cost_factor) continue;
    const Figure& assumed = configured.links()[id].seconds_per_byte;
    const bool keeps_assumed = assumed.value <= *ceiling && !cluster.links()[id].is_access();
    cost = keeps_assumed ? assumed : Figure{*ceiling, *ceiling / 4, Source::borrowed, cost.measured_at};
  }
}

}  // namespace sadvise
