#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "models/network/routing/shortest_paths.hpp"

namespace sadvise {

/// Which links a packet may wait for while it holds another. On one virtual channel, a routing is free of
/// deadlock if these form no cycle (Dally and Seitz, 1987). A relay cuts the dependency, since its host takes
/// in the whole packet.
class ChannelDependencies {
 public:
  /// It refers to `shortest_paths`, which must outlive it.
  explicit ChannelDependencies(const ShortestPaths& shortest_paths);

  /// The hops toward one switch. Only those out of states with an amount of traffic count.
  void add(SwitchId destination, const Hops& hops, std::span<const double> amounts);

  /// Links that each wait for the next, and the last for the first; none if there is no cycle.
  std::vector<LinkId> find_cycle() const;

 private:
  /// A bit for each port of one switch.
  using PortSet = std::vector<std::uint64_t>;

  const ShortestPaths& shortest_paths_;
  /// By link: its place among its own switch's ports, and the ports of the next switch that it waits for.
  std::vector<std::uint32_t> port_of_;
  std::vector<PortSet> waits_for_;
  /// By state, for the destination at hand.
  std::vector<PortSet> leaves_by_;
};

}  // namespace sadvise
