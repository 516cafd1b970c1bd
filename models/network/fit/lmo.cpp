#include "models/network/fit/lmo.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "models/network/fit/fit_delays.hpp"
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

void borrow_link_figures(Cluster& cluster, const Cluster& configured, const CostCeilings& ceilings) {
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
    costs[kind].push_back(&link.seconds_per_byte);
    if (lower.is_node) adapters[speed].push_back(&link.seconds_per_byte);
  }
  fill_from_peers(latencies);
  fill_from_peers(adapters);  // for the types of which no node is measured
  fill_from_peers(costs);

  // A link may have been seen to carry more than the rate that it borrowed from its peers. Its cost is then
  // lowered to at most that of its fastest transfer.
  for (LinkId id = 0; id < cluster.links().size(); ++id) {
    Figure& cost = cluster.link(id).seconds_per_byte;
    const auto ceiling = ceilings.find(cable_of(id));
    if (cost.measured() || ceiling == ceilings.end() || cost.value <= ceiling->second * same_cost_factor)
      continue;
    const Figure& assumed = configured.links()[id].seconds_per_byte;
    const bool keeps_assumed = assumed.value <= ceiling->second && !cluster.links()[id].is_access();
    cost = keeps_assumed ? assumed
                         : Figure{ceiling->second, ceiling->second / 4, Source::borrowed, cost.measured_at};
  }
}

/// A slow host and a slow adapter hurt a job alike, so the verdict takes them together.
void set_node_verdicts(Cluster& cluster) {
  const auto cost_of = [&](NodeId id) {
    return access_cost(cluster, id).value + cluster.nodes()[id].seconds_per_byte.value;
  };
  std::map<std::string, std::vector<NodeId>> measured_of_type;
  std::vector<double> all_costs;
  for (NodeId id = 0; id < cluster.nodes().size(); ++id) {
    if (!access_cost(cluster, id).measured()) continue;
    measured_of_type[cluster.nodes()[id].type].push_back(id);
    all_costs.push_back(cost_of(id));
  }
  // The lower median, so that a fault in half of the nodes still shows.
  const auto lower_median = [](std::vector<double> costs) {
    costs.push_back(0);
    std::ranges::sort(costs);
    return costs[costs.size() / 2];
  };
  const double cluster_median = lower_median(all_costs);
  for (const auto& [type, ids] : measured_of_type) {
    std::vector<double> costs(ids.size());
    std::ranges::transform(ids, costs.begin(), cost_of);
    const double peer_median = ids.size() > 1 ? lower_median(costs) : cluster_median;
    for (const NodeId id : ids) {
      const Estimate slowdown{cost_of(id) / peer_median, access_cost(cluster, id).uncertainty / peer_median};
      Node& node = cluster.node(id);
      node.slowdown = slowdown;
      if (slowdown.value < suspect_slowdown) node.verdict = Verdict::healthy;
      if (slowdown.value - 2 * slowdown.uncertainty >= suspect_slowdown) node.verdict = Verdict::suspect;
    }
  }
}

}  // namespace

void fit_lmo(Network& network, std::span<const Survey> surveys) {
  const Cluster configured = network.cluster;
  CostCeilings ceilings;
  for (const Survey& survey : surveys) {
    const SurveyIndex index(network, survey);
    fit_host_delays(network.cluster, index);
    borrow_host_figures(network.cluster);
    fit_link_latencies(network, index);
    for (const auto& [cable, ceiling] : fit_link_rates(network, index)) ceilings[cable] = ceiling;
  }
  borrow_link_figures(network.cluster, configured, ceilings);
  set_node_verdicts(network.cluster);
}

Figure access_cost(const Cluster& cluster, NodeId node) {
  const std::vector<LinkId>& uplinks = cluster.nodes()[node].uplinks;
  double bytes_per_second = 0;
  for (const LinkId link : uplinks) bytes_per_second += 1 / cluster.links()[link].seconds_per_byte.value;
  Figure cost = cluster.links()[uplinks.front()].seconds_per_byte;
  cost.uncertainty /= cost.value * bytes_per_second;
  cost.value = 1 / bytes_per_second;
  return cost;
}

}  // namespace sadvise
