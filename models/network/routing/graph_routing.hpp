#pragma once

#include <vector>

#include "models/network/routing/routing.hpp"
#include "models/network/routing/shortest_paths.hpp"

namespace sadvise {

/// A routing on any graph of switches, which can list its paths hop by hop. The traffic to one switch is
/// divided among lanes, as a forwarding table divides it by destination address. A lane is one set of paths
/// from all switches to that destination; it is not an InfiniBand virtual lane.
class GraphRouting : public Routing {
 public:
  explicit GraphRouting(ShortestPaths shortest_paths) : shortest_paths_(std::move(shortest_paths)) {}

  bool append_route(SwitchId from, SwitchId to, double share, Route& route) const final {
    const Inflow inflow{from, share};
    return append_flows({&inflow, 1}, {to}, route);
  }
  bool append_flows(std::span<const Inflow> inflows, Destination to, Route& route) const override = 0;

  /// Each lane's share of the traffic to a switch. Unless lanes rotate, the switch's adapters are assigned to
  /// them round robin.
  virtual std::vector<double> lane_shares(SwitchId to) const = 0;
  /// The hops from every switch that has a path on that lane.
  virtual Hops hops_of(SwitchId to, std::size_t lane) const = 0;
  /// The hops that traffic takes from a switch that has no path on its lane, if there is a fallback.
  virtual Hops hops_in_gaps(SwitchId /*to*/) const { return {}; }

  /// For each switch, the hops of one path on that lane, in the order of travel; none if it has no path.
  std::vector<Hops> paths_of(SwitchId to, std::size_t lane) const;

  const ShortestPaths& shortest_paths() const { return shortest_paths_; }

 private:
  ShortestPaths shortest_paths_;
};

}  // namespace sadvise
