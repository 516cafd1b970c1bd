#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <variant>

#include "models/core/request.hpp"

namespace sadvise {

/// The options that were set for srun, sbatch or salloc, on the command line, in the script or by a variable:
/// long name and value as libslurm's slurm_option_get_next_set gives them, and a null value as an empty one.
/// That call misses three things, which the plugin adds with empty values:
///   "het-job"   for a component of a heterogeneous job;
///   "nodelist"  if SLURM_HOSTFILE is set;
///   "switches"  if SLURM_REQ_SWITCH, SBATCH_REQ_SWITCH or SALLOC_REQ_SWITCH is set.
using SlurmOptions = std::map<std::string, std::string>;

/// Whether the readers below look at an option's value. Of the others they only need the name.
bool needs_value(std::string_view option);

/// False only for the options that are known to leave the choice of a job's nodes alone, such as --output.
bool affects_node_choice(std::string_view option);

/// Never fails: an option that may bear on the choice of nodes and is not understood, or a value that cannot
/// be read, gives Request::left_to_slurm.
Request read_request(const SlurmOptions& options);

/// The allocation that an srun runs in.
struct Allocation {
  std::uint32_t nodes = 0;
  /// SLURM_JOB_CPUS_PER_NODE, such as "8(x3),4".
  std::string cpus_per_node;
  /// SelectTypeParameters has CR_Pack_Nodes. True is the safe answer when that is not known.
  bool packs_nodes = true;
};

/// How many tasks an srun will put on each node of its allocation, in blocks of consecutive ranks. Gives a
/// Reason unless that is certain, the same on every node, and not the user's own arrangement: a node list of
/// the wrong length would be fatal to the step.
std::variant<std::uint32_t, Reason> read_tasks_per_node(const SlurmOptions& options,
                                                        const Allocation& allocation);

/// For a step that `read_tasks_per_node` accepts. srun makes one with a task on each node cyclic, unless it
/// asks for all memory. That matters where Slurm orders ranks by topology, which it does only in blocks.
bool has_block_distribution(const SlurmOptions& options, std::uint32_t tasks_per_node);

/// Why a step cannot be reordered under this MPI plugin of Slurm's, as `srun --mpi` names it. An empty name
/// is one that is not known.
std::optional<Reason> mpi_plugin_obstacle(std::string_view plugin, std::uint32_t tasks_per_node);

}  // namespace sadvise
