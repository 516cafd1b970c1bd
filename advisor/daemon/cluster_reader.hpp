#pragma once

#include <mutex>
#include <optional>

#include "advisor/slurm/controller.hpp"
#include "models/network/graph/topology.hpp"

namespace sadvise::daemon {

/// Reads slurmctld on one thread, and keeps its topology for another.
class ClusterReader {
 public:
  Snapshot read();

  /// Slurm's topology, once each time that it has changed.
  std::optional<Topology> take_topology();

 private:
  slurm::Reader reader_;
  /// What the last topology was made from.
  std::vector<slurm::SlurmTopology> topologies_;
  std::vector<std::string> nodes_;
  std::mutex mutex_;
  std::optional<Topology> topology_;
};

}  // namespace sadvise::daemon
