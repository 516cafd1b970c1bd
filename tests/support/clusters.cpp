#include "tests/support/clusters.hpp"

namespace sadvise::testing {

Topology two_level_tree(const std::vector<std::size_t>& nodes_per_leaf) {
  Topology topology;
  const SwitchId spine = nodes_per_leaf.size();
  for (SwitchId leaf = 0; leaf < spine; ++leaf) {
    topology.switches.push_back("leaf" + std::to_string(leaf + 1));
    topology.cables.push_back({{false, leaf}, spine});
    for (std::size_t count = 0; count < nodes_per_leaf[leaf]; ++count) {
      const NodeId node = topology.nodes.size();
      topology.nodes.push_back(std::to_string(node + 1).insert(0, 1, 'n'));
      topology.cables.push_back({{true, node}, leaf});
    }
  }
  topology.switches.emplace_back("spine");
  return topology;
}

void set_uplink_rate(Network& network, const std::string& node_or_switch, double mb_s) {
  Cluster& cluster = network.cluster;
  const Figure per_byte{1e-6 / mb_s, 1e-8 / mb_s, Source::probed, 0};
  for (LinkId up = 0; up < cluster.links().size(); up += 2) {
    if (cluster.name_of(cluster.links()[up].from) != node_or_switch) continue;
    cluster.link(up).seconds_per_byte = per_byte;
    cluster.link(reverse_of(up)).seconds_per_byte = per_byte;
  }
}

std::optional<std::filesystem::path> shared_data(const std::string& relative_path) {
  const auto path = std::filesystem::path(SADVISE_SOURCE_DIR) / "../shared/data" / relative_path;
  if (!std::filesystem::exists(path)) return std::nullopt;
  return path;
}

}  // namespace sadvise::testing
