#include "advisor/decide/nodes/node_swaps.hpp"

#include <algorithm>
#include <random>

#include "models/network/graph/switch_graph.hpp"

namespace sadvise {
namespace {

class Swapper {
 public:
  Swapper(const Cluster& cluster, std::span<const NodeId> pool)
      : cluster_(cluster), graph_(cluster), pool_at_(graph_.size()) {
    for (const NodeId node : pool) pool_at_[cluster.leaf_of(node)].push_back(node);
  }

  /// Gives up all or half of the nodes on one switch, and takes as many from around another that is in use.
  std::vector<NodeId> vary(const std::vector<NodeId>& nodes) {
    const SwitchId left = random_leaf(nodes);
    std::vector<NodeId> varied = nodes;
    const std::size_t leaving =
        varied.end() - std::stable_partition(varied.begin(), varied.end(),
                                             [&](NodeId node) { return cluster_.leaf_of(node) != left; });
    varied.resize(varied.size() - (random_() % 2 == 0 ? leaving : (leaving + 1) / 2));

    std::vector<bool> is_seen(graph_.size());
    std::vector<SwitchId> queue{random_walk_from(random_leaf(nodes))};
    is_seen[queue.front()] = true;
    for (std::size_t next = 0; next < queue.size() && varied.size() < nodes.size(); ++next) {
      for (const NodeId node : pool_at_[queue[next]]) {
        if (queue[next] != left && varied.size() < nodes.size() && !std::ranges::binary_search(nodes, node))
          varied.push_back(node);
      }
      for (const SwitchGraph::Port& port : graph_.ports[queue[next]]) {
        if (!is_seen[port.to]) queue.push_back(port.to);
        is_seen[port.to] = true;
      }
    }
    if (varied.size() < nodes.size()) return nodes;
    std::ranges::sort(varied);
    return varied;
  }

 private:
  SwitchId random_leaf(const std::vector<NodeId>& nodes) {
    return cluster_.leaf_of(nodes[random_() % nodes.size()]);
  }

  /// Up to three hops at random.
  SwitchId random_walk_from(SwitchId at) {
    for (std::size_t hops = random_() % 4; hops > 0 && !graph_.ports[at].empty(); --hops)
      at = graph_.ports[at][random_() % graph_.ports[at].size()].to;
    return at;
  }

  const Cluster& cluster_;
  SwitchGraph graph_;
  std::vector<std::vector<NodeId>> pool_at_;
  std::mt19937 random_{1};
};

}  // namespace

std::vector<NodeId> improve_by_swaps(const Cluster& cluster, std::span<const NodeId> pool,
                                     std::vector<NodeId> nodes, std::size_t trials,
                                     const NodeSetCost& cost_of) {
  Swapper swapper(cluster, pool);
  double cost = cost_of(nodes);
  for (std::size_t trial = 1; trial < trials; ++trial) {
    std::vector<NodeId> varied = swapper.vary(nodes);
    if (varied == nodes) continue;
    // An equal cost is accepted too. Only the busiest link sets the cost, so relieving another may pay off
    // only after a later swap.
    if (const double varied_cost = cost_of(varied); varied_cost <= cost) {
      cost = varied_cost;
      nodes = std::move(varied);
    }
  }
  return nodes;
}

}  // namespace sadvise
