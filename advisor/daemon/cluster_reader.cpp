#include "advisor/daemon/cluster_reader.hpp"

#include <utility>

#include "advisor/daemon/joined_topology.hpp"

namespace sadvise::daemon {

Snapshot ClusterReader::read() {
  Snapshot snapshot = reader_.snapshot();
  std::vector<std::string> nodes;
  nodes.reserve(snapshot.nodes.size());
  for (const SlurmNode& node : snapshot.nodes) nodes.push_back(node.name);
  // Under a tree, a node that is not in it is of no account, so cloud nodes can come and go without a new
  // fit.
  if (is_tree(reader_.topologies().front())) nodes.clear();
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
