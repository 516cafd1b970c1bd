#include "advisor/decide/order/traffic_graph.hpp"

#include <algorithm>

namespace sadvise {

TrafficGraph::TrafficGraph(const TrafficMatrix& matrix, Rank ranks_per_vertex) {
  std::vector<std::vector<Edge>> lists(matrix.ranks / ranks_per_vertex);
  for (const Transfer& transfer : matrix.transfers) {
    const Vertex from = transfer.from / ranks_per_vertex;
    const Vertex to = transfer.to / ranks_per_vertex;
    if (from == to) continue;
    lists[from].push_back({to, transfer.bytes});
    lists[to].push_back({from, transfer.bytes});
  }
  for (std::vector<Edge>& list : lists) {
    std::ranges::sort(list, {}, &Edge::to);
    for (const Edge& edge : list) {
      if (edges_.size() > starts_.back() && edges_.back().to == edge.to) {
        edges_.back().bytes += edge.bytes;
      } else {
        edges_.push_back(edge);
      }
    }
    starts_.push_back(edges_.size());
    list = {};
  }
}

TrafficGraph TrafficGraph::among(std::span<const Vertex> vertices) const {
  const Vertex absent = size();
  std::vector<Vertex> place(size(), absent);
  for (Vertex index = 0; index < vertices.size(); ++index) place[vertices[index]] = index;
  TrafficGraph part;
  part.starts_.reserve(vertices.size() + 1);
  for (const Vertex vertex : vertices) {
    for (const Edge& edge : edges_of(vertex)) {
      if (place[edge.to] != absent) part.edges_.push_back({place[edge.to], edge.bytes});
    }
    part.starts_.push_back(part.edges_.size());
  }
  return part;
}

double TrafficGraph::bytes_of(Vertex vertex) const {
  double bytes = 0;
  for (const Edge& edge : edges_of(vertex)) bytes += edge.bytes;
  return bytes;
}

}  // namespace sadvise
