#pragma once

#include <span>
#include <vector>

#include "models/network/graph/cluster.hpp"

namespace sadvise {

/// Every adapter sends at its full rate, to the adapters of the other nodes in its group of switches, in
/// proportion to their rates. Amounts are in bytes a second, and adapters go by their upward links.
class UniformTraffic {
 public:
  /// `group_of` is by switch, with numbers below their count. It refers to `cluster`, which must outlive it.
  UniformTraffic(const Cluster& cluster, std::vector<SwitchId> group_of);

  /// By switch, what enters there for some adapters of one switch.
  std::vector<double> sent_to(std::span<const LinkId> adapters) const;
  /// As a multiple of its rate. It is above 1 for a node that is slower than the others.
  double received_by(LinkId adapter) const;

 private:
  double rate_of(LinkId link) const { return 1 / cluster_.links()[link].seconds_per_byte.value; }
  SwitchId switch_of(LinkId adapter) const { return cluster_.links()[adapter].to.index; }
  SwitchId group_at(LinkId adapter) const { return group_of_[switch_of(adapter)]; }
  const std::vector<LinkId>& on_same_node(LinkId adapter) const {
    return cluster_.nodes()[cluster_.links()[adapter].from.index].uplinks;
  }

  const Cluster& cluster_;
  std::vector<SwitchId> group_of_;
  /// What an adapter sends for each unit of its receiver's rate: by link, and summed by switch and by group.
  std::vector<double> send_factor_of_link_;
  std::vector<double> send_factor_of_switch_;
  std::vector<double> send_factor_of_group_;
};

}  // namespace sadvise
