#pragma once

#include <span>
#include <vector>

#include "advisor/decide/order/traffic_graph.hpp"

namespace sadvise {

/// Splits a graph into parts of exactly the given sizes, two or more, with few bytes between them, and
/// returns its vertices part by part. With `pin_first`, vertex 0 comes first. Each bisection is the best of
/// `attempts`. The result depends on nothing but the arguments.
std::vector<TrafficGraph::Vertex> partition_graph(const TrafficGraph& graph,
                                                  std::span<const std::size_t> sizes, bool pin_first,
                                                  std::size_t attempts);

}  // namespace sadvise
