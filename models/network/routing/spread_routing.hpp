#pragma once

#include <mutex>

#include "models/network/routing/graph_routing.hpp"

namespace sadvise {

/// Spreads traffic equally over all shortest paths, which is what adaptive routing does on average. The
/// distances to a switch are computed when they are first needed.
class SpreadRouting final : public GraphRouting {
 public:
  explicit SpreadRouting(const ShortestPaths& shortest)
      : GraphRouting(shortest), distances_(shortest.graph().size()), found_(distances_.size()) {}

  bool append_flows(std::span<const Inflow> inflows, Destination to, Route& route) const override;
  std::vector<double> lane_shares(SwitchId) const override { return {1}; }
  Hops hops_of(SwitchId to, std::size_t) const override {
    return shortest_paths().all_hops(distances_to(to));
  }

 private:
  const ShortestPaths::DistanceTable& distances_to(SwitchId to) const;

  mutable std::vector<ShortestPaths::DistanceTable> distances_;
  mutable std::vector<std::once_flag> found_;
};

}  // namespace sadvise
