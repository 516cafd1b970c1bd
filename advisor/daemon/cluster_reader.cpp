#include "advisor/daemon/cluster_reader.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "advisor/daemon/joined_topology.hpp"
#include "advisor/decide/slurm_model/slurm_topology.hpp"

namespace sadvise::daemon {
namespace {

/// Under a tree, a node that is not in it is of no account, so cloud nodes can come and go without a new fit.
std::vector<std::string> nodes_needing_no_switch(const Snapshot& snapshot, bool is_default_a_tree) {
  std::set<std::string_view> treeless;
  for (const SlurmPartition& partition : snapshot.partitions) {
    if (partition.own_topology_plugin && topology_kind(*partition.own_topology_plugin) != TopologyKind::tree)
      treeless.insert(partition.name);
  }
  std::vector<std::string> names;
  for (const SlurmNode& node : snapshot.nodes) {
    const auto is_treeless = [&](const std::string& partition) { return treeless.contains(partition); };
    if (!is_default_a_tree || std::ranges::any_of(node.partitions, is_treeless)) names.push_back(node.name);
  }
  return names;
}

}  // namespace

Snapshot ClusterReader::read() {
  Snapshot snapshot = reader_.snapshot();
  std::vector<std::string> nodes = nodes_needing_no_switch(snapshot, is_tree(reader_.topologies().front()));
  if (reader_.topologies() != topologies_ || nodes != nodes_) {
    Topology topology = join_topologies(reader_.topologies(), nodes);
    topologies_ = reader_.topologies();
    nodes_ = std::move(nodes);
    const std::scoped_lock lock(mutex_);
    topology_ = std::move(topology);
  }
  return snapshot;
}

std::optional<Topology> ClusterReader::take_topology() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(topology_, std::nullopt);
}

}  // namespace sadvise::daemon
