#include "models/network/graph/parts.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace sadvise {
namespace {

/// The lower end and the upper.
std::pair<std::string, std::string> names_of_ends(const Cluster& cluster, CableId cable) {
  const Link& up = cluster.links()[upward_link(cable)];
  const auto is_parallel = [&](LinkId other) {
    return cable_of(other) != cable && cluster.links()[other].to == up.to;
  };
  if (up.port == 0 || up.from.is_node ||
      std::ranges::none_of(cluster.switches()[up.from.index].uplinks, is_parallel))
    return {cluster.name_of(up.from), cluster.name_of(up.to)};
  return {fmt::format("{}/{}", cluster.name_of(up.from), up.port),
          fmt::format("{}/{}", cluster.name_of(up.to), cluster.links()[reverse_of(upward_link(cable))].port)};
}

std::optional<Part> find_pair(const Cluster& cluster, const std::string& name) {
  // The nodes' own names may hold hyphens.
  for (std::size_t hyphen = name.find('-'); hyphen != std::string::npos;
       hyphen = name.find('-', hyphen + 1)) {
    const auto first = cluster.find_node(name.substr(0, hyphen));
    const auto second = first ? cluster.find_node(name.substr(hyphen + 1)) : std::nullopt;
    if (second && first != second)
      return Part{PartKind::link, pair_name(cluster, *first, *second), {*first, *second}};
  }
  return std::nullopt;
}

}  // namespace

std::string cable_name(const Cluster& cluster, CableId cable) {
  const auto [lower, upper] = names_of_ends(cluster, cable);
  return lower + '-' + upper;
}

std::string pair_name(const Cluster& cluster, NodeId first, NodeId second) {
  return cluster.nodes()[std::min(first, second)].name + '-' + cluster.nodes()[std::max(first, second)].name;
}

std::optional<Part> find_part(const Cluster& cluster, const std::string& name) {
  if (const auto node = cluster.find_node(name)) return Part{PartKind::node, name, {*node}};
  for (SwitchId id = 0; id < cluster.switches().size(); ++id) {
    if (cluster.switches()[id].name == name)
      return Part{.kind = PartKind::network_switch, .name = name, .network_switch = id};
  }
  for (const Switch& each : cluster.switches()) {
    if (name.find(each.name) == std::string::npos) continue;
    for (const LinkId up : each.uplinks) {
      const auto [lower, upper] = names_of_ends(cluster, cable_of(up));
      if (name == fmt::format("{}-{}", lower, upper) || name == fmt::format("{}-{}", upper, lower))
        return Part{.kind = PartKind::link, .name = cable_name(cluster, cable_of(up)), .cable = cable_of(up)};
    }
  }
  return find_pair(cluster, name);
}

bool crosses(const Cluster& cluster, const Route& route, const Part& part) {
  const auto reaches = [&](Endpoint end) {
    return std::ranges::any_of(route, [&](const LinkShare& each) {
      return cluster.links()[each.link].from == end || cluster.links()[each.link].to == end;
    });
  };
  if (part.cable)
    return std::ranges::any_of(route,
                               [&](const LinkShare& each) { return cable_of(each.link) == part.cable; });
  if (part.network_switch) return reaches({false, *part.network_switch});
  return std::ranges::all_of(part.nodes, [&](NodeId node) { return reaches({true, node}); });
}

}  // namespace sadvise
