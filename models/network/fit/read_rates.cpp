#include <algorithm>
#include <limits>
#include <string_view>

#include "models/network/fit/readings.hpp"

namespace sadvise {
namespace {

double node_cost(const Cluster& cluster, NodeId node) {
  return access_cost(cluster, node).value + cluster.nodes()[node].seconds_per_byte.value;
}

void note_rivals(const std::vector<CableId>& rivals, Shortfall& shortfall) {
  shortfall.rivals = rivals.size();
  if (!rivals.empty()) shortfall.rival = rivals.front();
}

/// Returns the usual seconds per byte of the sound nodes in this survey.
std::optional<double> read_node_rates(const Cluster& cluster, const RateEvidence& evidence,
                                      Readings& readings) {
  const std::map<NodeId, Estimate> slowdowns = node_slowdowns(cluster);
  std::vector<double> sound_slowdowns;
  std::vector<double> sound_costs;
  for (const auto& [node, slowdown] : slowdowns) {
    if (slowdown.value >= suspect_slowdown || !evidence.bottlenecks.contains(cable_of_node(cluster, node)))
      continue;
    sound_slowdowns.push_back(slowdown.value);
    sound_costs.push_back(node_cost(cluster, node));
  }
  const double control = sound_slowdowns.empty() ? 0 : lower_quantile(sound_slowdowns, 0.5);
  for (const auto& [node, slowdown] : slowdowns) {
    const CableId cable = cable_of_node(cluster, node);
    const Figure measured = access_cost(cluster, node);
    const double cost = node_cost(cluster, node);
    Reading reading{grade_of(slowdown, suspect_slowdown), {cost, cost / slowdown.value, measured.source}};
    reading.has_control = control > 0 && slowdown.value >= suspect_slowdown * control;
    if (const auto fresh = evidence.bottlenecks.find(cable); fresh != evidence.bottlenecks.end()) {
      note_rivals(fresh->second, reading.shortfall);
    } else {
      reading.measured_earlier_at = measured.measured_at;
    }
    readings.emplace_hint(readings.end(), cable, reading);
  }
  if (sound_costs.empty()) return std::nullopt;
  return lower_quantile(sound_costs, 0.5);
}

/// What measurements show of the cables of one tier. A configured rate is never a peer.
struct TierCosts {
  std::vector<double> all;
  /// Of the fastest in this survey.
  double best_fresh = std::numeric_limits<double>::infinity();
};

std::map<std::uint32_t, TierCosts> costs_by_tier(const Cluster& cluster, const FitState& state,
                                                 const RateEvidence& evidence) {
  std::map<std::uint32_t, TierCosts> tiers;
  for (CableId cable = 0; cable < state.cables.size(); ++cable) {
    const std::uint32_t tier = cluster.tier_of(upward_link(cable));
    const auto cost = tier > 0 ? proven_cost(cluster, state, cable) : std::nullopt;
    if (!cost) continue;
    TierCosts& costs = tiers[tier];
    costs.all.push_back(*cost);
    if (evidence.ceilings.contains(cable))
      costs.best_fresh = std::min(costs.best_fresh, evidence.ceilings.at(cable));
  }
  return tiers;
}

void read_link_rates(const Cluster& cluster, const FitState& state, const RateEvidence& evidence,
                     std::optional<double> adapter_cost, Readings& readings) {
  const std::map<std::uint32_t, TierCosts> tiers = costs_by_tier(cluster, state, evidence);
  for (const auto& [cable, rivals] : evidence.bottlenecks) {
    const Link& link = cluster.links()[upward_link(cable)];
    const Figure& cost = link.seconds_per_byte;
    if (link.is_access() || !cost.measured()) continue;
    const TierCosts& peers = tiers.at(cluster.tier_of(upward_link(cable)));
    // The lower quartile, since a peer that was crossed only beside a slow cable is no faster on record.
    double usual = lower_quantile(peers.all, 0.25);
    // Between two leaves there is no peer. But no fabric is built with an uplink slower than an adapter.
    if (adapter_cost && peers.all.size() <= 2) usual = std::min(usual, *adapter_cost);
    Reading reading{grade_of({cost.value / usual, cost.uncertainty / usual}, suspect_link_slowdown),
                    {cost.value, usual, cost.source}};
    reading.has_control =
        cost.value >= suspect_link_slowdown * std::min(peers.best_fresh, adapter_cost.value_or(cost.value));
    note_rivals(rivals, reading.shortfall);
    readings[cable] = reading;
  }
}

}  // namespace

std::map<NodeId, Estimate> node_slowdowns(const Cluster& cluster) {
  std::map<std::string_view, std::vector<NodeId>> measured_of_type;
  std::vector<double> all_costs;
  for (NodeId id = 0; id < cluster.nodes().size(); ++id) {
    if (!access_cost(cluster, id).measured()) continue;
    measured_of_type[cluster.nodes()[id].type].push_back(id);
    all_costs.push_back(node_cost(cluster, id));
  }
  std::map<NodeId, Estimate> slowdowns;
  for (const auto& [type, ids] : measured_of_type) {
    std::vector<double> costs(ids.size());
    std::ranges::transform(ids, costs.begin(), [&](NodeId id) { return node_cost(cluster, id); });
    // The lower median, so that a fault in half of the nodes still shows.
    const double usual = lower_quantile(ids.size() > 1 ? costs : all_costs, 0.5);
    for (const NodeId id : ids) {
      slowdowns.emplace_hint(
          slowdowns.end(), id,
          Estimate{node_cost(cluster, id) / usual, access_cost(cluster, id).uncertainty / usual});
    }
  }
  return slowdowns;
}

std::optional<double> proven_cost(const Cluster& cluster, const FitState& state, CableId cable) {
  const Figure& cost = cluster.links()[upward_link(cable)].seconds_per_byte;
  return cost.measured() ? cost.value : state.cables[cable].ceiling;
}

Readings read_rates(const Cluster& cluster, const FitState& state, const RateEvidence& evidence) {
  Readings readings;
  const std::optional<double> adapter_cost = read_node_rates(cluster, evidence, readings);
  read_link_rates(cluster, state, evidence, adapter_cost, readings);
  // A cable that has lost its measured rate was seen to be faster than that.
  for (const auto& [cable, ceiling] : evidence.ceilings) {
    const Link& link = cluster.links()[upward_link(cable)];
    const bool carried_a_full_pair =
        !link.is_access() && adapter_cost && ceiling < suspect_slowdown * *adapter_cost;
    if (!link.seconds_per_byte.measured() &&
        (carried_a_full_pair || state.cables[cable].in(Aspect::rate).since))
      readings[cable] = {};
  }
  return readings;
}

}  // namespace sadvise
