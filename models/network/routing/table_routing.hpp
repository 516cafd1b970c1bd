#pragma once

#include <limits>

#include "models/network/routing/graph_routing.hpp"

namespace sadvise {

/// One path from every switch to one destination switch, as a table of next links.
struct Lane {
  static constexpr LinkId no_link = std::numeric_limits<LinkId>::max();

  /// Of the traffic to that switch.
  double share = 1;
  /// By state, the link to take. Where there is one, following them ends at the destination.
  std::vector<LinkId> next;
};

/// By destination switch; at least one for each.
using Lanes = std::vector<std::vector<Lane>>;

/// Looks each hop up in a table. Traffic is divided among a switch's lanes whichever adapter it is for, since
/// without the real tables it is not known which adapter got which path. The hosts of a switch share its
/// in-transit traffic equally.
class TableRouting : public GraphRouting {
 public:
  TableRouting(ShortestPaths shortest, Lanes lanes)
      : GraphRouting(std::move(shortest)), lanes_(std::move(lanes)) {}

  bool append_flows(std::span<const Inflow> inflows, Destination to, Route& route) const override;
  std::vector<double> lane_shares(SwitchId to) const final;
  Hops hops_of(SwitchId to, std::size_t lane) const final;

 protected:
  const std::vector<Lane>& lanes_to(SwitchId to) const { return lanes_[to]; }
  void follow(const Lane& lane, Inflow inflow, Route& route) const;

 private:
  Lanes lanes_;
};

}  // namespace sadvise
