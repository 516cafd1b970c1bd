#pragma once

#include <slurm/slurm.h>

#include <cstdint>
#include <string>
#include <vector>

#include "advisor/slurm/controller.hpp"

// All that differs between Slurm 22.05 and 26.05. A build serves the release whose headers it saw.

namespace sadvise::slurm {

void free_configuration(slurm_conf_t* configuration);

/// Of SelectTypeParameters.
struct Selection {
  bool allocates_memory = false;
  bool packs_nodes = false;
  bool least_loaded_first = false;
};
Selection selection_of(const slurm_conf_t& configuration);

/// See Snapshot::takes_rank_order.
bool takes_rank_order(const slurm_conf_t& configuration);

/// See Snapshot::fits_tasks_to_leaves.
bool fits_tasks_to_leaves();

struct Allocated {
  std::uint16_t cpus = 0;
  std::uint64_t memory_mb = 0;
};
Allocated allocated_on(const node_info_t& node);

bool has_own_topology(const partition_info_t& partition);

std::uint32_t id_of(const slurm_job_info_t& job);

/// Every step of this cluster. Returns as libslurm does.
int load_steps(job_step_info_response_msg_t** steps);

/// The cluster's default topology.
struct Switches {
  /// The topology plugin that is in force, such as "topology/tree".
  std::string plugin;
  /// Empty unless the topology is a tree.
  std::vector<SwitchInfo> all;
  /// By node, under topology/block.
  std::map<std::string, std::string> blocks;
};
Switches load_switches(const slurm_conf_t& configuration);

}  // namespace sadvise::slurm
