#include "advisor/decide/nodes/node_search.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <tuple>

namespace sadvise {
namespace {

struct TrafficAssumption {
  /// n nodes send about n^exponent flows out of their switch: 0 in a ring or a tree, 2/3 in a 3-D grid, 1
  /// between all pairs.
  double exponent = 0;
  /// Recursive halving and grids keep the most inside groups whose size is a power of two.
  bool powers_of_two = false;
};
constexpr TrafficAssumption traffic_assumptions[] = {
    {0, false}, {0, true}, {2.0 / 3, false}, {2.0 / 3, true}, {1, false}};

/// The search for the least feasible time stops within this factor, on the side of the more compact set.
constexpr double precision = 1.03;

class SubtreeFiller {
 public:
  SubtreeFiller(const Cluster& cluster, const SwitchTree& tree, std::span<const NodeId> pool,
                std::size_t count, std::span<const double> other_flows)
      : tree_(tree),
        count_(count),
        attached_(tree.parent.size()),
        free_(tree.parent.size()),
        exits_(free_.size()),
        capacity_(free_.size()),
        inner_capacity_(free_.size()) {
    for (const NodeId node : pool) {
      attached_[cluster.leaf_of(node)].push_back(node);
      const std::vector<LinkId>& adapters = cluster.nodes()[node].uplinks;
      adapter_seconds_per_byte_ =
          std::max(adapter_seconds_per_byte_, cluster.links()[adapters.front()].seconds_per_byte.value /
                                                  static_cast<double>(adapters.size()));
    }
    for (const SwitchId id : tree.children_first) {
      free_[id] += attached_[id].size();
      if (tree.parent[id]) free_[*tree.parent[id]] += free_[id];
      Exits& exits = exits_[id];
      exits.links = static_cast<double>(tree.exits[id].size());
      for (const LinkId up : tree.exits[id]) {
        for (const LinkId link : {up, reverse_of(up)}) {
          exits.seconds_per_byte =
              std::max(exits.seconds_per_byte, cluster.links()[link].seconds_per_byte.value);
          if (!other_flows.empty()) exits.other_flows = std::max(exits.other_flows, other_flows[link]);
        }
      }
    }
  }

  std::vector<NodeId> fill(const TrafficAssumption& assumption) {
    assumption_ = assumption;
    flows_of_group_.clear();
    for (std::size_t group = 1; group <= count_; ++group) {
      const double flows =
          std::min(std::pow(group, assumption.exponent), uniform_flows_leaving(group, count_));
      flows_of_group_.push_back(group == 1 ? flows : std::max(flows, flows_of_group_.back()));
    }
    double too_low = adapter_seconds_per_byte_;
    double enough = too_low * precision;
    if (!top_at(enough)) {
      enough *= 1e6;
      if (!top_at(enough)) return {};
      while (enough > too_low * precision) {
        const double middle = std::sqrt(too_low * enough);
        (top_at(middle) ? enough : too_low) = middle;
      }
    }
    std::vector<NodeId> nodes;
    take(*top_at(enough * precision), count_, nodes);
    std::ranges::sort(nodes);
    return nodes;
  }

 private:
  /// A subtree's uplinks, each taken to be as slow and as busy as the worst.
  struct Exits {
    double links = 0;
    double seconds_per_byte = 0;
    double other_flows = 0;
  };

  /// The most nodes below a switch whose flows still move a byte in `seconds_per_byte`.
  std::size_t most_nodes(SwitchId id, double seconds_per_byte) const {
    const Exits& exits = exits_[id];
    if (exits.links == 0) return 0;
    const double flows = exits.links * (seconds_per_byte / exits.seconds_per_byte - exits.other_flows);
    const std::span possible = std::span(flows_of_group_).first(std::min(count_, free_[id]));
    return std::ranges::upper_bound(possible, flows) - possible.begin();
  }

  /// Sets how many nodes each subtree can give at that speed. Returns the lowest switch that can hold the
  /// job, and of several the one with the fewest free nodes.
  std::optional<SwitchId> top_at(double seconds_per_byte) {
    std::optional<SwitchId> top;
    const auto rank_of = [&](SwitchId id) { return std::pair(tree_.level[id], free_[id]); };
    for (const SwitchId id : tree_.children_first) {
      if (free_[id] == 0) continue;
      inner_capacity_[id] = attached_[id].size();
      for (const SwitchId child : tree_.children[id]) inner_capacity_[id] += capacity_[child];
      capacity_[id] = std::min(inner_capacity_[id], most_nodes(id, seconds_per_byte));
      if (assumption_.powers_of_two && tree_.children[id].empty())
        capacity_[id] = std::bit_floor(capacity_[id]);
      if (inner_capacity_[id] >= count_ && (!top || rank_of(id) < rank_of(*top))) top = id;
    }
    return top;
  }

  /// Takes the children with the most capacity first, and the one with the fewest free nodes for the
  /// remainder.
  void take(SwitchId id, std::size_t wanted, std::vector<NodeId>& nodes) const {
    const std::size_t own = std::min(wanted, attached_[id].size());
    nodes.insert(nodes.end(), attached_[id].begin(),
                 attached_[id].begin() + static_cast<std::ptrdiff_t>(own));
    wanted -= own;
    std::vector<SwitchId> children = tree_.children[id];
    while (wanted > 0) {
      const auto best = std::ranges::min_element(children, {}, [&](SwitchId child) {
        return std::pair(wanted - std::min(wanted, capacity_[child]), free_[child]);
      });
      const std::size_t share = std::min(wanted, capacity_[*best]);
      take(*best, share, nodes);
      wanted -= share;
      children.erase(best);
    }
  }

  const SwitchTree& tree_;
  std::size_t count_;
  std::vector<std::vector<NodeId>> attached_;
  std::vector<std::size_t> free_;
  std::vector<Exits> exits_;
  /// How many nodes a subtree can give: with, and without, the limit of its own uplinks.
  std::vector<std::size_t> capacity_;
  std::vector<std::size_t> inner_capacity_;
  double adapter_seconds_per_byte_ = 0;
  TrafficAssumption assumption_;
  /// At index n - 1, the most flows that a group of up to n nodes sends out.
  std::vector<double> flows_of_group_;
};

}  // namespace

std::vector<std::vector<NodeId>> propose_node_sets(const Cluster& cluster, const SwitchTree& tree,
                                                   std::span<const NodeId> pool, std::size_t count,
                                                   std::span<const double> other_flows) {
  SubtreeFiller filler(cluster, tree, pool, count, other_flows);
  std::vector<std::vector<NodeId>> sets;
  for (const TrafficAssumption& assumption : traffic_assumptions) {
    if (std::vector<NodeId> nodes = filler.fill(assumption); !nodes.empty()) sets.push_back(std::move(nodes));
  }
  return sets;
}

}  // namespace sadvise
