#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "models/core/snapshot.hpp"

// The only calls to libslurm. A failed call is an Error. Each may block for Slurm's MessageTimeout.

namespace sadvise::slurm {

/// A switch as the controller has it. Both lists are hostlists, and a leaf's `switches` is empty.
struct SwitchInfo {
  std::string name;
  std::string nodes;
  std::string switches;

  bool operator==(const SwitchInfo&) const = default;
};

/// One of Slurm's topologies.
struct SlurmTopology {
  /// Such as "topology/tree".
  std::string plugin;
  /// In Slurm's order. Blocks are leaves with nothing above them. Empty for any other plugin.
  std::vector<SwitchInfo> switches;

  bool operator==(const SlurmTopology&) const = default;
};

/// Reads the controller's state again and again, fetching only the tables that have changed. For one thread.
class Reader {
 public:
  Reader();
  ~Reader();
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;

  /// Weights in it are the controller's present ones, whoever set them.
  Snapshot snapshot();

  /// As of the last snapshot: the default topology, and then those that partitions name.
  const std::vector<SlurmTopology>& topologies() const;

 private:
  struct Tables;
  std::unique_ptr<Tables> tables_;
};

/// The nodes of a running step, in the order of their first ranks. `manager` is that of its job.
std::vector<std::string> load_step_nodes(std::uint32_t job, std::uint32_t step, StepManager manager);

/// The weights of the nodes that Slurm lists, and of those among `wanted` that it hides: nodes in state
/// FUTURE, and on 22.05 cloud nodes that are powered down. A wanted node that is absent no longer exists.
std::map<std::string, std::uint32_t> load_weights(const std::vector<std::string>& wanted);

/// Needs root, SlurmUser or a Slurm admin.
void set_weight(const std::vector<std::string>& nodes, std::uint32_t weight);

}  // namespace sadvise::slurm
