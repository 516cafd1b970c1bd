#include "models/network/fit/probe_plan.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "models/core/error.hpp"

namespace sadvise {
namespace {

using Nodes = std::vector<NodeId>;

/// Enough to fill an uplink that is as wide as this many adapters. A wider one is only known to be at least
/// that.
constexpr std::size_t max_crossing_pairs = 16;

/// Puts each experiment into the first round in which its cables are free.
class Rounds {
 public:
  explicit Rounds(const Network& network) : network_(network) {}

  void add(ExperimentKind kind, const Nodes& nodes) {
    if (!planned_.emplace(kind, nodes).second) return;
    const std::optional<Route> route = route_of(network_, kind, nodes);
    if (!route) return;
    const auto is_free = [&](const std::vector<bool>& busy) {
      return std::ranges::none_of(*route, [&](const LinkShare& part) { return busy[cable_of(part.link)]; });
    };
    const std::size_t round = std::ranges::find_if(busy_cables_, is_free) - busy_cables_.begin();
    if (round == rounds_.size()) {
      rounds_.emplace_back();
      busy_cables_.emplace_back(network_.cluster.links().size() / 2);
    }
    for (const LinkShare& part : *route) busy_cables_[round][cable_of(part.link)] = true;
    rounds_[round].push_back({kind, network_.cluster.names_of(nodes)});
  }

  std::vector<ProbeRound> take() { return std::move(rounds_); }

 private:
  const Network& network_;
  std::set<std::pair<ExperimentKind, Nodes>> planned_;
  std::vector<ProbeRound> rounds_;
  std::vector<std::vector<bool>> busy_cables_;
};

/// The nodes of each leaf. A one-to-two experiment needs three, so a leaf with fewer joins its neighbour.
std::vector<Nodes> neighbourhoods(const Cluster& cluster, Nodes nodes) {
  std::ranges::stable_sort(nodes, {}, [&](NodeId node) { return cluster.leaf_of(node); });
  std::vector<Nodes> groups(1);
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    const bool both_sides_suffice = groups.back().size() >= 3 && nodes.size() - index >= 3;
    if (both_sides_suffice && cluster.leaf_of(nodes[index]) != cluster.leaf_of(nodes[index - 1]))
      groups.emplace_back();
    groups.back().push_back(nodes[index]);
  }
  return groups;
}

/// Each node is paired with the two before it and the two after it, so one slow partner cannot make it look
/// slow.
void plan_within(const Nodes& group, Rounds& rounds) {
  const auto at = [&](std::size_t index) { return group[index % group.size()]; };
  for (std::size_t distance = 1; distance <= std::min<std::size_t>(2, group.size() - 1); ++distance) {
    for (std::size_t index = 0; index < group.size(); ++index) {
      rounds.add(ExperimentKind::round_trip, {at(index), at(index + distance)});
      rounds.add(ExperimentKind::round_trip, {at(index + distance), at(index)});
    }
  }
  for (std::size_t index = 0; group.size() >= 3 && index < group.size(); ++index) {
    rounds.add(ExperimentKind::one_to_two, {at(index), at(index + 1), at(index + 2)});
  }
}

void plan_between(const Nodes& senders, const Nodes& receivers, Rounds& rounds) {
  // Evenly spaced, so that the pairs do not all come through one lower switch.
  const std::size_t pairs = std::min({senders.size(), receivers.size(), max_crossing_pairs});
  Nodes nodes;
  for (std::size_t pair = 0; pair < pairs; ++pair) {
    nodes.push_back(senders[pair * senders.size() / pairs]);
    nodes.push_back(receivers[pair * receivers.size() / pairs]);
  }
  rounds.add(ExperimentKind::round_trip, {senders.back(), receivers.front()});
  if (pairs > 1) rounds.add(ExperimentKind::crossing, nodes);
}

}  // namespace

std::vector<ProbeRound> plan_probe(const Network& network, std::vector<NodeId> nodes) {
  std::ranges::sort(nodes);
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  if (nodes.size() < 2) throw Error("cannot probe: it takes at least two nodes");

  const Cluster& cluster = network.cluster;
  Rounds rounds(network);
  for (const Nodes& group : neighbourhoods(cluster, nodes)) plan_within(group, rounds);

  // For each switch, the nodes below each of its children, by way of first parents.
  std::map<SwitchId, std::map<SwitchId, Nodes>> branches_of;
  for (const NodeId node : nodes) {
    for (SwitchId child = cluster.leaf_of(node); !cluster.switches()[child].uplinks.empty();) {
      const SwitchId parent = cluster.links()[cluster.switches()[child].uplinks.front()].to.index;
      branches_of[parent][child].push_back(node);
      child = parent;
    }
  }
  // Sibling switches are paired around a ring. Every uplink then carries traffic each way and is timed with
  // two others, which shows which one is slow.
  for (const auto& [parent, branches] : branches_of) {
    const Nodes* previous = &branches.rbegin()->second;
    for (const auto& [child, below] : branches) {
      if (&below != previous) plan_between(*previous, below, rounds);
      previous = &below;
    }
  }
  return rounds.take();
}

std::vector<ProbeRound> rounds_of(const Network& network, const std::vector<Experiment>& experiments) {
  Rounds rounds(network);
  for (const auto& [kind, names] : experiments) rounds.add(kind, network.cluster.ids_of(names));
  return rounds.take();
}

std::optional<Route> route_of(const Network& network, ExperimentKind kind, const std::vector<NodeId>& nodes) {
  Route route;
  const std::size_t stride = kind == ExperimentKind::crossing ? 2 : 1;
  for (std::size_t peer = 1; peer < nodes.size(); peer += stride) {
    const NodeId sender = kind == ExperimentKind::crossing ? nodes[peer - 1] : nodes.front();
    if (!network.append_route(sender, nodes[peer], route)) return std::nullopt;
  }
  return route;
}

}  // namespace sadvise
