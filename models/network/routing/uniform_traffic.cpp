#include "models/network/routing/uniform_traffic.hpp"

#include <cmath>

namespace sadvise {
namespace {

constexpr double rounding_error = 1e-10;

/// Exactly 0 if the part is all of it, so that no link seems to be in use by a rounding error.
double without(double whole, double part) { return part < whole * (1 - rounding_error) ? whole - part : 0; }

}  // namespace

UniformTraffic::UniformTraffic(const Cluster& cluster, std::vector<SwitchId> group_of)
    : cluster_(cluster),
      group_of_(std::move(group_of)),
      send_factor_of_link_(cluster.links().size()),
      send_factor_of_switch_(group_of_.size()),
      send_factor_of_group_(group_of_.size()) {
  std::vector<double> rate_in(group_of_.size());
  for (const Node& node : cluster.nodes()) {
    for (const LinkId up : node.uplinks) rate_in[group_at(up)] += rate_of(up);
  }
  std::vector<double> own_rate_in(group_of_.size());
  for (const Node& node : cluster.nodes()) {
    for (const LinkId up : node.uplinks) own_rate_in[group_at(up)] += rate_of(up);
    for (const LinkId up : node.uplinks) {
      const double rate_of_others = without(rate_in[group_at(up)], own_rate_in[group_at(up)]);
      send_factor_of_link_[up] = rate_of_others > 0 ? rate_of(up) / rate_of_others : 0;
      send_factor_of_switch_[switch_of(up)] += send_factor_of_link_[up];
      send_factor_of_group_[group_at(up)] += send_factor_of_link_[up];
    }
    for (const LinkId up : node.uplinks) own_rate_in[group_at(up)] = 0;
  }
}

std::vector<double> UniformTraffic::sent_to(std::span<const LinkId> adapters) const {
  std::vector<double> amounts(send_factor_of_switch_.size());
  if (adapters.empty()) return amounts;
  std::vector<double> to_themselves(amounts.size());
  double rate = 0;
  for (const LinkId adapter : adapters) {
    rate += rate_of(adapter);
    for (const LinkId own : on_same_node(adapter))
      to_themselves[switch_of(own)] += send_factor_of_link_[own] * rate_of(adapter);
  }
  const SwitchId group = group_at(adapters.front());
  for (SwitchId from = 0; from < amounts.size(); ++from) {
    if (group_of_[from] == group)
      amounts[from] = without(send_factor_of_switch_[from] * rate, to_themselves[from]);
  }
  return amounts;
}

double UniformTraffic::received_by(LinkId adapter) const {
  double own_send_factor = 0;
  for (const LinkId own : on_same_node(adapter)) {
    if (group_at(own) == group_at(adapter)) own_send_factor += send_factor_of_link_[own];
  }
  const double load = without(send_factor_of_group_[group_at(adapter)], own_send_factor);
  return std::abs(load - 1) < rounding_error ? 1 : load;
}

}  // namespace sadvise
