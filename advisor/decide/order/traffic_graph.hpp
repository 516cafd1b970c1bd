#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "models/core/traffic.hpp"

namespace sadvise {

/// Who exchanges how much with whom, both directions together. A vertex is a rank, or a block of them.
class TrafficGraph {
 public:
  using Vertex = std::uint32_t;
  struct Edge {
    Vertex to = 0;
    double bytes = 0;
  };

  /// Rank r belongs to vertex r / ranks_per_vertex. Traffic inside a vertex is left out.
  TrafficGraph(const TrafficMatrix& matrix, Rank ranks_per_vertex);

  /// The graph among `vertices` alone, numbered by their place in that list.
  TrafficGraph among(std::span<const Vertex> vertices) const;

  Vertex size() const { return starts_.size() - 1; }
  std::span<const Edge> edges_of(Vertex vertex) const {
    return std::span(edges_).subspan(starts_[vertex], starts_[vertex + 1] - starts_[vertex]);
  }
  double bytes_of(Vertex vertex) const;

 private:
  TrafficGraph() = default;

  std::vector<std::size_t> starts_{0};
  std::vector<Edge> edges_;
};

}  // namespace sadvise
