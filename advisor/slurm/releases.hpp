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

/// See Snapshot::orders_ranks_by_topology.
bool orders_ranks_by_topology(const slurm_conf_t& configuration);

/// See Snapshot::fits_tasks_to_leaves.
bool fits_tasks_to_leaves();

struct Allocated {
  std::uint16_t cpus = 0;
  std::uint64_t memory_mb = 0;
};
Allocated allocated_on(const node_info_t& node);

/// Empty for a partition that names no topology of topology.yaml.
std::string topology_name_of(const partition_info_t& partition);

/// Where the node has been put while Slurm runs, as in "fabric:leaf2". Empty if the files decide.
std::string place_in_topology(const node_info_t& node);

std::uint32_t id_of(const slurm_job_info_t& job);

/// Whether a reason for waiting is a limit on the job's user, account, QOS or array.
bool is_own_limit(std::uint32_t reason);

StepManagement step_management_in(const slurm_conf_t& configuration);
StepManager step_manager_in(const slurm_job_info_t& job);

/// The default topology has the empty name.
SlurmTopology load_topology(const slurm_conf_t& configuration, const std::string& name);

}  // namespace sadvise::slurm
