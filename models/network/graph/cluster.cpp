#include "models/network/graph/cluster.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "models/core/error.hpp"
#include "models/network/graph/host_names.hpp"

namespace sadvise {
namespace {

/// A configured figure is from a data sheet, and real links are assumed to be within about this share of it.
constexpr double configured_relative_uncertainty = 0.25;
/// A negotiated rate is exact, except for what headers and flow control take from it.
constexpr double nominal_relative_uncertainty = 0.1;

Figure configured(double value) { return {value, value * configured_relative_uncertainty}; }

Figure cost_of(const Cable& cable, const NetworkDefaults& defaults) {
  if (cable.mb_s > 0) return {1e-6 / cable.mb_s, nominal_relative_uncertainty * 1e-6 / cable.mb_s};
  return configured(1e-6 / (cable.lower.is_node ? defaults.node_mb_s : defaults.uplink_mb_s));
}

/// A dump may not tell a cable's speed. Its peers are then a better guess than the configured rate.
void assume_median_speeds(Cluster& cluster) {
  std::map<std::uint32_t, std::vector<double>> speeds_by_tier;
  for (LinkId id = 0; id < cluster.links().size(); ++id) {
    const double speed = cluster.links()[id].nominal_mb_s;
    if (speed > 0) speeds_by_tier[cluster.tier_of(id)].push_back(speed);
  }
  for (auto& [tier, speeds] : speeds_by_tier) std::ranges::sort(speeds);
  for (LinkId id = 0; id < cluster.links().size(); ++id) {
    const std::vector<double>& speeds = speeds_by_tier[cluster.tier_of(id)];
    if (cluster.links()[id].nominal_mb_s > 0 || speeds.empty()) continue;
    cluster.link(id).seconds_per_byte = configured(1e-6 / speeds[speeds.size() / 2]);
  }
}

/// The name up to its first digit. Sites give similar hardware similar names: gpu001 and gpu002 are peers,
/// and cpu001 is not.
std::string type_from_name(const std::string& name) {
  return name.substr(0, name.find_first_of("0123456789"));
}

void check_references(const Topology& topology) {
  if (topology.nodes.empty()) throw Error("cannot model the topology: it has no nodes");
  if (!topology.switch_guids.empty() && topology.switch_guids.size() != topology.switches.size())
    throw Error("cannot model the topology: only some of its switches have a GUID");
  for (const Cable& cable : topology.cables) {
    if (cable.lower.index >= (cable.lower.is_node ? topology.nodes : topology.switches).size() ||
        cable.upper >= topology.switches.size()) {
      throw Error("cannot model the topology: a cable ends nowhere");
    }
  }
}

/// Lets n1 find n1.example.org, unless that could also mean another node.
void add_short_names(std::unordered_map<std::string, NodeId>& node_by_name) {
  std::unordered_map<std::string, std::vector<NodeId>> by_short_name;
  for (const auto& [name, id] : node_by_name) {
    if (short_host_name(name) != name) by_short_name[std::string(short_host_name(name))].push_back(id);
  }
  for (const auto& [name, ids] : by_short_name) {
    if (ids.size() == 1) node_by_name.emplace(name, ids.front());
  }
}

}  // namespace

Cluster::Cluster(const Topology& topology, const NetworkDefaults& defaults) {
  check_references(topology);
  std::vector<std::uint32_t> table_order(topology.nodes.size());
  std::iota(table_order.begin(), table_order.end(), 0);
  std::ranges::sort(table_order, [&](auto left, auto right) {
    return natural_less(topology.nodes[left], topology.nodes[right]);
  });
  std::vector<NodeId> id_of(topology.nodes.size());
  for (const std::uint32_t index : table_order) {
    const std::string& name = topology.nodes[index];
    id_of[index] = nodes_.size();
    node_by_name_.emplace(name, id_of[index]);
    nodes_.push_back({.name = name, .type = type_from_name(name)});
  }
  add_short_names(node_by_name_);
  for (const std::string& name : topology.switches) switches_.push_back({.name = name});
  for (SwitchId id = 0; id < topology.switch_guids.size(); ++id)
    switches_[id].guid = topology.switch_guids[id];

  // Two access links make up the shortest route.
  const Figure latency = configured(defaults.latency_us * 1e-6 / 2);
  for (const Cable& cable : topology.cables) {
    const bool access = cable.lower.is_node;
    const Endpoint lower{access, access ? id_of[cable.lower.index] : cable.lower.index};
    const Endpoint upper{false, cable.upper};
    const Figure per_byte = cost_of(cable, defaults);
    const LinkId up = links_.size();
    links_.push_back({lower, upper, latency, per_byte, cable.mb_s, cable.lower_port});
    links_.push_back({upper, lower, latency, per_byte, cable.mb_s, cable.upper_port});
    (access ? nodes_[lower.index].uplinks : switches_[lower.index].uplinks).push_back(up);
    switches_[upper.index].downlinks.push_back(reverse_of(up));
  }
  for (const Node& each : nodes_) {
    if (each.uplinks.empty()) throw Error(fmt::format("cannot model node {}: it is on no switch", each.name));
  }
  assign_levels();
  if (topology.switch_guids.empty()) return;
  const bool has_raised_nodes = std::ranges::any_of(topology.cables, [&](const Cable& cable) {
    return cable.lower.is_node && switches_[cable.upper].level > 0;
  });
  layout_ = has_raised_nodes ? Layout::mesh : Layout::layered;
  assume_median_speeds(*this);
}

std::uint32_t Cluster::tier_of(LinkId link) const {
  const Endpoint lower = links_[upward_link(cable_of(link))].from;
  if (lower.is_node) return 0;
  return layout_ == Layout::mesh ? 1 : 1 + switches_[lower.index].level;
}

void Cluster::assign_levels() {
  std::vector<std::size_t> children_left(switches_.size());
  for (const Switch& each : switches_) {
    for (const LinkId up : each.uplinks) ++children_left[links_[up].to.index];
  }
  std::vector<SwitchId> ready;
  for (SwitchId id = 0; id < switches_.size(); ++id) {
    if (children_left[id] == 0) ready.push_back(id);
  }
  for (std::size_t next = 0; next < ready.size(); ++next) {
    const Switch& child = switches_[ready[next]];
    for (const LinkId up : child.uplinks) {
      const SwitchId parent = links_[up].to.index;
      switches_[parent].level = std::max(switches_[parent].level, child.level + 1);
      if (--children_left[parent] == 0) ready.push_back(parent);
    }
  }
  if (ready.size() != switches_.size()) throw Error("cannot model the topology: its switches form a cycle");
}

std::optional<NodeId> Cluster::find_node(const std::string& name) const {
  if (const auto exact = node_by_name_.find(name); exact != node_by_name_.end()) return exact->second;
  const auto found = node_by_name_.find(std::string(short_host_name(name)));
  if (found == node_by_name_.end() || !is_same_host(name, nodes_[found->second].name)) return std::nullopt;
  return found->second;
}

std::vector<NodeId> Cluster::ids_of(const std::vector<std::string>& names) const {
  std::vector<NodeId> ids;
  ids.reserve(names.size());
  for (const std::string& name : names) {
    const auto id = find_node(name);
    if (!id) throw Error(fmt::format("node {} is not in the topology", name), Fault::not_found);
    ids.push_back(*id);
  }
  return ids;
}

std::vector<std::string> Cluster::names_of(const std::vector<NodeId>& ids) const {
  std::vector<std::string> names;
  names.reserve(ids.size());
  for (const NodeId id : ids) names.push_back(nodes_[id].name);
  return names;
}

const std::string& Cluster::name_of(Endpoint end) const {
  return end.is_node ? nodes_[end.index].name : switches_[end.index].name;
}

}  // namespace sadvise
