#include "advisor/decide/slurm_model/slurm_topology.hpp"

#include <algorithm>
#include <unordered_set>

namespace sadvise {

const std::string& topology_plugin_of(const Snapshot& snapshot, const SlurmPartition& partition) {
  return partition.own_topology_plugin ? *partition.own_topology_plugin : snapshot.topology_plugin;
}

TopologyKind topology_kind(std::string_view plugin) {
  if (plugin.ends_with("tree")) return TopologyKind::tree;
  if (plugin.ends_with("block")) return TopologyKind::block;
  const bool is_flat =
      plugin.empty() || plugin.ends_with("none") || plugin.ends_with("default") || plugin.ends_with("flat");
  return is_flat ? TopologyKind::flat : TopologyKind::other;
}

std::vector<std::string> in_slurms_table_order(const Snapshot& snapshot,
                                               const std::vector<std::string>& nodes) {
  const std::unordered_set<std::string_view> wanted(nodes.begin(), nodes.end());
  std::vector<std::string> ordered;
  for (const SlurmNode& node : snapshot.nodes) {
    if (wanted.contains(node.name)) ordered.push_back(node.name);
  }
  // Slurm may have got a node since the snapshot.
  return ordered.size() == nodes.size() ? ordered : nodes;
}

std::optional<std::vector<std::string>> in_slurms_block_order(const Snapshot& snapshot,
                                                              std::string_view partition,
                                                              const std::vector<std::string>& nodes) {
  std::vector<std::string> ordered = in_slurms_table_order(snapshot, nodes);
  if (!snapshot.orders_ranks_by_topology) return ordered;
  const auto own = std::ranges::find(snapshot.partitions, partition, &SlurmPartition::name);
  if (own == snapshot.partitions.end() ||
      topology_kind(topology_plugin_of(snapshot, *own)) == TopologyKind::other)
    return std::nullopt;
  if (!own->node_groups) return ordered;
  // Nodes that are in no group come first.
  std::ranges::stable_sort(ordered, {}, [&groups = *own->node_groups](const std::string& node) {
    const auto group = groups.find(node);
    return group == groups.end() ? 0 : group->second + 1;
  });
  return ordered;
}

}  // namespace sadvise
