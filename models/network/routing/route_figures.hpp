#pragma once

#include <vector>

#include "models/network/routing/graph_routing.hpp"

namespace sadvise {

/// What a routing does with uniform traffic: every adapter sends at its full rate, to all other nodes in
/// proportion to theirs. On islands, that is to the nodes of its own.
struct RouteFigures {
  /// Over the ordered pairs of distinct switches that cables join. A pair with no route counts as shortest.
  double mean_hops = 0;
  double longest_hops = 0;
  double mean_relays = 0;
  double shortest_share = 1;
  /// Between switches, over the traffic that leaves its own.
  double mean_traffic_hops = 0;
  /// The share of that traffic that has a route. Imported tables leave gaps, and so may Slurm's trees.
  double covered_share = 1;

  /// By link, as a share of its rate.
  std::vector<double> loads;
  /// The share of their rate at which the nodes fill the busiest link.
  double throughput_bound = 1;
  /// As ChannelDependencies::find_cycle.
  std::vector<LinkId> deadlock_cycle;
};

RouteFigures analyse_routes(const Cluster& cluster, const GraphRouting& routing);

}  // namespace sadvise
