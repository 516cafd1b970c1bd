#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "models/network/graph/cluster.hpp"

namespace sadvise {

/// A cluster's switches and the links between them, with no up or down. It holds nothing that is measured, so
/// routes made from it stay the same after a probe.
struct SwitchGraph {
  static constexpr std::uint32_t unreached = std::numeric_limits<std::uint32_t>::max();
  /// The most switches that can be routed as a graph.
  static constexpr std::size_t max_switches = 4096;

  struct Port {
    LinkId link = 0;
    SwitchId to = 0;
  };

  explicit SwitchGraph(const Cluster& cluster);

  SwitchId size() const { return ports.size(); }
  bool has_nodes(SwitchId id) const { return !adapters[id].empty(); }
  std::vector<SwitchId> with_nodes() const;

  /// For each switch, the fewest hops from any of `origins`.
  std::vector<std::uint32_t> hops_from(std::span<const SwitchId> origins) const;
  std::vector<std::uint32_t> hops_from(SwitchId origin) const { return hops_from({&origin, 1}); }

  /// The work of one breadth-first search from every switch, in links and switches visited.
  double search_work() const {
    return static_cast<double>(size()) * static_cast<double>(link_count + size());
  }

  /// By switch: its links to other switches, and the upward links of the adapters on it.
  std::vector<std::vector<Port>> ports;
  std::vector<std::vector<LinkId>> adapters;
  /// By link: the switch that it leads to, and its nominal rate as a share of the fastest.
  std::vector<SwitchId> end_of;
  std::vector<double> width_of;
  /// Between switches, in both directions.
  std::size_t link_count = 0;
};

/// A fabric that is too large for tables between all its switches is an Error.
void check_switch_count(const SwitchGraph& graph);
/// Throws an Error if the fabric has too many switches, or is not connected.
void check_routable(const Cluster& cluster, const SwitchGraph& graph);

/// Turns and sorts the cables of a dump so that they lead away from the nodes, and where that leaves a
/// choice, toward one top switch. The Errors are those of `check_routable`.
void point_cables_upward(Topology& topology);

}  // namespace sadvise
