#include "advisor/decide/order/order_search.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>

#include "advisor/decide/order/graph_partition.hpp"
#include "models/schedules/shapes.hpp"

namespace sadvise {
namespace {

using Vertex = TrafficGraph::Vertex;

/// Beyond this, single ranks would take longer to map than a launch can wait, and whole nodes are mapped.
constexpr std::size_t max_regrouped_ranks = 4096;

/// A node with its path from the top switch.
struct NodePosition {
  /// The switches and then the node itself, each as its id plus one, or as 0 if it leads to the first node.
  std::vector<std::uint64_t> path_from_top;
  NodeId node = 0;
};

/// Sorted by their paths, so that every subtree's nodes are together, the first node comes first, and
/// suspects come last in their leaf.
std::vector<NodePosition> positions_of(const Cluster& cluster, const SwitchTree& tree,
                                       std::span<const NodeId> nodes) {
  std::vector<bool> above_first(tree.parent.size());
  std::vector<NodePosition> positions;
  for (const NodeId node : nodes) {
    const bool first = node == nodes.front();
    const std::uint64_t suspect = cluster.nodes()[node].verdict == Verdict::suspect ? 1 : 0;
    NodePosition position{{first ? 0 : tree.parent.size() + 1 + node + (suspect << 32U)}, node};
    for (std::optional above = cluster.leaf_of(node); above; above = tree.parent[*above]) {
      if (first) above_first[*above] = true;
      position.path_from_top.push_back(above_first[*above] ? 0 : *above + 1);
    }
    std::ranges::reverse(position.path_from_top);
    positions.push_back(std::move(position));
  }
  std::ranges::sort(positions, {}, &NodePosition::path_from_top);
  return positions;
}

/// Follows the switches down from the top, and splits the graph at each among its subtrees.
class Mapper {
 public:
  Mapper(const TrafficGraph& graph, std::size_t vertices_per_node)
      : graph_(graph),
        vertices_per_node_(vertices_per_node),
        attempts_(std::clamp<std::size_t>(1024 / (graph.size() + 1), 3, 16)),
        node_of_vertex_(graph.size()) {}

  std::vector<NodeId> map(std::span<const NodePosition> positions) {
    std::vector<Vertex> vertices(graph_.size());
    std::iota(vertices.begin(), vertices.end(), 0);
    assign(graph_, vertices, positions, 0);
    return node_of_vertex_;
  }

 private:
  /// `part` is the graph among `vertices`.
  void assign(const TrafficGraph& part, std::span<const Vertex> vertices,
              std::span<const NodePosition> positions, std::size_t depth) {
    if (positions.size() == 1) {
      for (const Vertex vertex : vertices) node_of_vertex_[vertex] = positions.front().node;
      return;
    }
    std::vector<std::size_t> sizes;
    for (std::size_t index = 0; index < positions.size(); ++index) {
      if (index == 0 || positions[index].path_from_top[depth] != positions[index - 1].path_from_top[depth])
        sizes.push_back(0);
      sizes.back() += vertices_per_node_;
    }
    if (sizes.size() == 1) return assign(part, vertices, positions, depth + 1);
    if (sizes.size() == vertices.size())
      return assign_busiest_first({vertices.begin(), vertices.end()}, positions);

    const std::vector<Vertex> order = partition_graph(part, sizes, vertices.front() == 0, attempts_);
    std::span<const Vertex> rest = order;
    for (const std::size_t size : sizes) {
      std::vector<Vertex> chosen;
      for (const Vertex place : rest.first(size)) chosen.push_back(vertices[place]);
      assign(part.among(rest.first(size)), chosen, positions.first(size / vertices_per_node_), depth + 1);
      rest = rest.subspan(size);
      positions = positions.subspan(size / vertices_per_node_);
    }
  }

  /// All orders cross the same switches here, so the quietest vertices are left for the suspect nodes.
  void assign_busiest_first(std::vector<Vertex> vertices, std::span<const NodePosition> positions) {
    std::ranges::stable_sort(vertices.begin() + (vertices.front() == 0 ? 1 : 0), vertices.end(),
                             std::greater{}, [&](Vertex vertex) { return graph_.bytes_of(vertex); });
    for (std::size_t index = 0; index < positions.size(); ++index)
      node_of_vertex_[vertices[index]] = positions[index].node;
  }

  const TrafficGraph& graph_;
  std::size_t vertices_per_node_;
  /// Small graphs can afford a thorough search.
  std::size_t attempts_;
  std::vector<NodeId> node_of_vertex_;
};

Placement mapped(const TrafficMatrix& matrix, std::span<const NodePosition> positions,
                 std::size_t tasks_per_node, Level level) {
  const bool regroup = level == Level::fast && matrix.ranks <= max_regrouped_ranks;
  const std::size_t ranks_per_vertex = regroup ? 1 : tasks_per_node;
  const TrafficGraph graph(matrix, ranks_per_vertex);
  return Placement::blocks(Mapper(graph, tasks_per_node / ranks_per_vertex).map(positions), ranks_per_vertex);
}

TrafficMatrix halo_matrix(Rank ranks) {
  TrafficMatrix matrix{ranks};
  for (const Message& message : shapes::halo(ranks))
    matrix.transfers.push_back({message.from, message.to, message.size});
  return matrix;
}

/// Reorders nodes that are grouped by leaf, by a key made of a node's place in its leaf and that leaf's size.
template <class Key>
std::vector<NodeId> sorted_by_place(const Cluster& cluster, std::span<const NodeId> grouped, Key key) {
  std::vector<std::pair<std::size_t, NodeId>> keyed;
  for (std::size_t begin = 0, end = 0; begin < grouped.size(); begin = end) {
    while (end < grouped.size() && cluster.leaf_of(grouped[end]) == cluster.leaf_of(grouped[begin])) ++end;
    for (std::size_t index = begin; index < end; ++index)
      keyed.emplace_back(key(index - begin, end - begin), grouped[index]);
  }
  std::ranges::stable_sort(keyed, {}, [](const auto& entry) { return entry.first; });
  std::vector<NodeId> nodes;
  nodes.reserve(keyed.size());
  for (const auto& [place, node] : keyed) nodes.push_back(node);
  return nodes;
}

/// Cuts each leaf's nodes into blocks of powers of two, and lays those out from the largest down, so that
/// partners at a small exclusive-or distance share a leaf. The number of nodes must be a power of two.
std::vector<NodeId> aligned(const Cluster& cluster, std::span<const NodeId> grouped) {
  const std::vector<NodeId> blocks = sorted_by_place(
      cluster, grouped, [](std::size_t place, std::size_t size) { return std::countl_zero(place ^ size); });
  // An exclusive-or brings the first node back to the front, and keeps every such distance.
  const std::size_t first = std::ranges::find(blocks, grouped.front()) - blocks.begin();
  std::vector<NodeId> nodes(blocks.size());
  for (std::size_t index = 0; index < nodes.size(); ++index) nodes[index] = blocks[index ^ first];
  return nodes;
}

}  // namespace

std::vector<Placement> propose_orders(const Cluster& cluster, const SwitchTree& tree,
                                      std::span<const NodeId> nodes, std::size_t tasks_per_node,
                                      const Traffic& traffic, Level level) {
  const std::vector<NodePosition> positions = positions_of(cluster, tree, nodes);
  if (const auto* matrix = std::get_if<TrafficMatrix>(&traffic))
    return {mapped(*matrix, positions, tasks_per_node, level)};

  std::vector<NodeId> grouped(positions.size());
  std::ranges::transform(positions, grouped.begin(), &NodePosition::node);
  std::vector<Placement> orders{Placement::blocks(grouped, tasks_per_node)};
  const Pattern pattern = std::get<PatternTraffic>(traffic).pattern;
  if (pattern == Pattern::halo3d) {
    orders.push_back(mapped(halo_matrix(nodes.size() * tasks_per_node), positions, tasks_per_node, level));
  } else if (pattern != Pattern::ring && pattern != Pattern::alltoall) {
    if (std::has_single_bit(nodes.size()))
      orders.push_back(Placement::blocks(aligned(cluster, grouped), tasks_per_node));
    const auto round_robin =
        sorted_by_place(cluster, grouped, [](std::size_t place, std::size_t /*size*/) { return place; });
    orders.push_back(Placement::blocks(round_robin, tasks_per_node));
  }
  return orders;
}

}  // namespace sadvise
