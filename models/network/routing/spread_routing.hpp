#pragma once

#include <mutex>

#include "models/network/routing/graph_routing.hpp"

namespace sadvise {

/// Spreads traffic equally over all shortest ways, which is what adaptive routing comes to on average.
/// The distances to a switch are found when it is first asked for.
class SpreadRouting final : public GraphRouting {
 public:
  explicit SpreadRouting(const ShortestWays& shortest)
      : GraphRouting(shortest), fields_(shortest.graph().size()), found_(fields_.size()) {}

  bool append_flows(std::span<const Inflow> inflows, Destination to, Route& route) const override;
  std::vector<double> lane_shares(SwitchId) const override { return {1}; }
  Hops hops_of(SwitchId to, std::size_t) const override { return ways().all_hops(field_of(to)); }

 private:
  const ShortestWays::Field& field_of(SwitchId to) const;

  mutable std::vector<ShortestWays::Field> fields_;
  mutable std::vector<std::once_flag> found_;
};

}  // namespace sadvise
