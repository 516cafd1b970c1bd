#include "advisor/daemon/cluster_reader.hpp"

#include <utility>

#include "advisor/formats/topology/topology_builder.hpp"

namespace sadvise::daemon {

Snapshot ClusterReader::read() {
  Snapshot snapshot = reader_.snapshot();
  std::vector<slurm::SwitchInfo> switches = reader_.switches();
  if (switches.empty()) {
    // Slurm without a topology treats all nodes as equally near, as if on one switch.
    switches.push_back({"flat"});
    for (const SlurmNode& node : snapshot.nodes) switches.back().nodes += node.name + ',';
  }
  if (switches != switches_) {
    std::vector<SwitchDeclaration> declarations;
    declarations.reserve(switches.size());
    for (const auto& [name, nodes, children] : switches)
      declarations.push_back({"Slurm's topology", name, nodes, children});
    Topology topology = build_tree(declarations);
    switches_ = std::move(switches);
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
