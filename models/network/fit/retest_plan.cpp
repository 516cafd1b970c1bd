#include "models/network/fit/retest_plan.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace sadvise {
namespace {

using NodeIds = std::vector<NodeId>;

constexpr std::size_t partners_of_a_node = 3;
/// A partner is shared to keep the job small, but its experiments run one after the other.
constexpr std::size_t nodes_of_a_partner = 8;
/// Pairs that stream through a link or a switch at once. Each takes three nodes.
constexpr std::size_t most_streams = 8;

/// The pool's nodes on one leaf, the idle ones first.
struct LeafNodes {
  SwitchId leaf = 0;
  NodeIds nodes;
  std::size_t idle = 0;

  /// It waits for busy nodes only if it must.
  std::size_t usable() const {
    return std::min(idle >= 2 ? idle : std::min<std::size_t>(nodes.size(), 2), most_streams);
  }
};

class RetestPlanner {
 public:
  RetestPlanner(const Network& network, RetestPool pool)
      : network_(network), cluster_(network.cluster), pool_(std::move(pool)) {}

  /// Returns false if the pool has too few nodes.
  bool add(const Part& part) {
    if (part.nodes.empty()) return add_passage(part);
    return part.nodes.size() == 1 ? add_node(part.nodes[0]) : add_pair(part.nodes[0], part.nodes[1]);
  }

  RetestPlan take() { return {std::move(nodes_), rounds_of(network_, experiments_)}; }

 private:
  void plan(ExperimentKind kind, const NodeIds& nodes) {
    for (const NodeId node : nodes) {
      if (std::ranges::count(nodes_, node) == 0) nodes_.push_back(node);
    }
    experiments_.push_back({kind, cluster_.names_of(nodes)});
  }

  void plan_both_ways(NodeId first, NodeId second) {
    plan(ExperimentKind::round_trip, {first, second});
    plan(ExperimentKind::round_trip, {second, first});
  }

  /// Also where no route leads there.
  bool is_behind_a_fault(NodeId from, NodeId to, const std::string& apart_from = {}) const {
    const auto route = route_of(network_, ExperimentKind::round_trip, {from, to});
    return !route || std::ranges::any_of(pool_.unsound, [&](const Part& part) {
      return part.name != apart_from && crosses(cluster_, *route, part);
    });
  }

  /// Of its type if possible. The first is a new one, and the others are near.
  NodeIds choose_partners(NodeId node, const NodeIds& excluded) {
    NodeIds partners;
    while (partners.size() < partners_of_a_node) {
      std::optional<std::tuple<bool, bool, bool, bool, bool, bool, std::size_t, bool, NodeId>> best;
      for (const bool is_busy : {false, true}) {
        for (const NodeId other : is_busy ? pool_.busy : pool_.idle) {
          if (std::ranges::count(excluded, other) + std::ranges::count(partners, other) > 0) continue;
          const bool is_old = pool_.earlier_pairs.contains(pair_of(node, other));
          const std::tuple rank{is_behind_a_fault(node, other),
                                cluster_.nodes()[other].type != cluster_.nodes()[node].type,
                                is_busy,
                                is_old && partners.empty(),
                                cluster_.leaf_of(other) != cluster_.leaf_of(node),
                                is_old,
                                uses_[other] / nodes_of_a_partner,
                                uses_[other] == 0,
                                other};
          if (!best || rank < *best) best = rank;
        }
      }
      if (!best) break;
      ++uses_[partners.emplace_back(std::get<NodeId>(*best))];
    }
    return partners;
  }

  bool add_node(NodeId node) {
    const NodeIds partners = choose_partners(node, {node});
    if (partners.size() < 2) return false;
    for (const NodeId partner : partners) plan_both_ways(node, partner);
    const NodeId last = partners.back();
    for (std::size_t index = 0; index + 1 < partners.size(); ++index) plan_both_ways(last, partners[index]);
    if (partners.size() < partners_of_a_node) return true;
    // These tell a slow host from a slow adapter.
    for (const std::size_t index : {0, 1}) {
      plan(ExperimentKind::one_to_two, {last, partners[index], node});
      plan(ExperimentKind::one_to_two, {last, partners[index], partners[1 - index]});
    }
    return true;
  }

  bool add_pair(NodeId first, NodeId second) {
    const NodeIds partners = choose_partners(first, {first, second});
    if (partners.empty()) return false;
    plan_both_ways(first, second);
    plan_both_ways(first, partners[0]);
    plan_both_ways(second, partners[0]);
    return true;
  }

  bool joins_through(NodeId from, NodeId to, const Part& part) const {
    const auto route = route_of(network_, ExperimentKind::round_trip, {from, to});
    return route && crosses(cluster_, *route, part);
  }

  /// Those with the most idle nodes first.
  std::vector<LeafNodes> leaves(bool with_reserve) const {
    std::map<SwitchId, LeafNodes> by_leaf;
    for (const NodeIds* const nodes : {&pool_.idle, &pool_.reserve, &pool_.busy}) {
      if (nodes == &pool_.reserve && !with_reserve) continue;
      for (const NodeId node : *nodes) {
        LeafNodes& own =
            by_leaf.try_emplace(cluster_.leaf_of(node), LeafNodes{cluster_.leaf_of(node)}).first->second;
        own.nodes.push_back(node);
        own.idle += nodes == &pool_.busy ? 0 : 1;
      }
    }
    std::vector<LeafNodes> all;
    all.reserve(by_leaf.size());
    for (auto& [leaf, own] : by_leaf) all.push_back(std::move(own));
    std::ranges::stable_sort(all, std::greater{},
                             [](const LeafNodes& each) { return std::pair(each.usable(), each.idle); });
    return all;
  }

  /// The leaves whose traffic may go up through the part: those below it, or in a mesh those at either end.
  std::set<SwitchId> switches_below(const Part& part) const {
    std::vector<SwitchId> open;
    if (part.network_switch) open = {*part.network_switch};
    if (part.cable) {
      const Link& up = cluster_.links()[upward_link(*part.cable)];
      open = {up.from.index};
      if (cluster_.layout() == Layout::mesh) open.push_back(up.to.index);
    }
    std::set<SwitchId> below(open.begin(), open.end());
    while (!open.empty() && cluster_.layout() != Layout::mesh) {
      const SwitchId above = open.back();
      open.pop_back();
      for (const LinkId down : cluster_.switches()[above].downlinks) {
        const Endpoint to = cluster_.links()[down].to;
        if (!to.is_node && below.insert(to.index).second) open.push_back(to.index);
      }
    }
    return below;
  }

  /// Sender, receiver, sender... for as many pairs through the part as both leaves have nodes.
  NodeIds streams_between(const LeafNodes& from, const LeafNodes& to, const Part& part) const {
    NodeIds streams;
    NodeIds receivers = to.nodes;
    for (std::size_t index = 0; index < std::min(from.usable(), to.usable()); ++index) {
      const NodeId sender = from.nodes[index];
      const auto receiver =
          std::ranges::find_if(receivers, [&](NodeId node) { return joins_through(sender, node, part); });
      if (receiver == receivers.end()) break;
      streams.insert(streams.end(), {sender, *receiver});
      receivers.erase(receiver);
    }
    return streams;
  }

  /// To up to two other leaves, so that neither one's own uplink can pass for the part.
  std::vector<NodeIds> streams_from(const LeafNodes& near, const Part& part) const {
    std::vector<NodeIds> sound;
    std::vector<NodeIds> others;
    for (const LeafNodes& far : leaves(/*with_reserve=*/false)) {
      NodeIds streams = far.leaf == near.leaf ? NodeIds{} : streams_between(near, far, part);
      if (streams.empty()) continue;
      (is_behind_a_fault(streams[0], streams[1], part.name) ? others : sound).push_back(std::move(streams));
      if (sound.size() == 2) return sound;
    }
    sound.insert(sound.end(), others.begin(), others.end());
    sound.resize(std::min<std::size_t>(sound.size(), 2));
    return sound;
  }

  void plan_streams(NodeIds streams) {
    plan_both_ways(streams[0], streams[1]);
    // Between neighbours, for the rate of an adapter.
    if (streams.size() >= 4) {
      plan(ExperimentKind::round_trip, {streams[0], streams[2]});
      plan(ExperimentKind::round_trip, {streams[1], streams[3]});
    }
    plan(ExperimentKind::crossing, streams);
    for (std::size_t index = 0; index < streams.size(); index += 2)
      std::swap(streams[index], streams[index + 1]);
    plan(ExperimentKind::crossing, streams);
  }

  void plan_control_streams(const NodeIds& first, const NodeIds& second) {
    NodeIds streams;
    for (std::size_t index = 1; index < std::min(first.size(), second.size()); index += 2)
      streams.insert(streams.end(), {first[index], second[index]});
    plan(ExperimentKind::round_trip, {streams[0], streams[1]});
    plan(ExperimentKind::crossing, streams);
  }

  /// A link between switches, or a switch.
  bool add_passage(const Part& part) {
    const std::set<SwitchId> below = switches_below(part);
    for (const LeafNodes& near : leaves(/*with_reserve=*/true)) {
      if (!below.contains(near.leaf)) continue;
      const std::vector<NodeIds> streams = streams_from(near, part);
      const std::size_t own_ports = part.network_switch == near.leaf ? near.usable() : 0;
      if (streams.empty() && (own_ports < 2 || cluster_.switches().size() > 1)) continue;
      for (const NodeIds& each : streams) plan_streams(each);
      if (streams.size() == 2) plan_control_streams(streams[0], streams[1]);
      for (std::size_t index = 1; index < own_ports; ++index)
        plan_both_ways(near.nodes[index - 1], near.nodes[index]);
      return true;
    }
    return false;
  }

  const Network& network_;
  const Cluster& cluster_;
  RetestPool pool_;
  std::map<NodeId, std::size_t> uses_;
  NodeIds nodes_;
  std::vector<Experiment> experiments_;
};

}  // namespace

RetestPlan plan_retest(const Network& network, std::span<const Part> parts, RetestPool pool) {
  // A node under test is no partner, and neither is one of a pair under test.
  for (const Part& part : parts) {
    for (NodeIds* const nodes : {&pool.idle, &pool.busy, &pool.reserve})
      std::erase_if(*nodes, [&](NodeId node) { return std::ranges::count(part.nodes, node) > 0; });
  }
  RetestPlanner planner(network, std::move(pool));
  std::vector<std::string> left_out;
  for (const Part& part : parts) {
    if (!planner.add(part)) left_out.push_back(part.name);
  }
  RetestPlan plan = planner.take();
  plan.left_out = std::move(left_out);
  return plan;
}

std::vector<Part> parts_named_by(const Cluster& cluster, std::span<const Finding> findings) {
  std::set<std::string> seen;
  std::vector<Part> parts;
  for (const Finding& finding : findings) {
    if (finding.cleared_at || !seen.insert(finding.name).second) continue;
    if (auto part = find_part(cluster, finding.name)) parts.push_back(std::move(*part));
  }
  return parts;
}

}  // namespace sadvise
