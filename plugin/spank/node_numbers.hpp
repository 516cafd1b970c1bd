#pragma once

#include <string>

#include "plugin/spank/spank.hpp"

// Slurm numbers a step's nodes by name, however its ranks are ordered. But launchers such as torchrun compute
// ranks from SLURM_NODEID, and programs take it that node k of the node list has the k-th block of ranks. So
// the tasks of a reordered step get that number and the node lists in rank order.
//
// A node without the plugin would keep a number that another node now has. So each node first checks in with
// srun, and all change their numbers or none does.

namespace sadvise::plugin {

struct ReorderedStep {
  std::uint32_t job = 0;
  std::uint32_t number = 0;
  std::uint32_t node_count = 0;
  /// The nodes in rank order. Each has one block of consecutive ranks, and all blocks have one size.
  std::string hostlist;
};

/// In srun, before the launch. It does not wait: a thread answers the nodes, and ends within half a minute.
void offer_node_numbers(const ReorderedStep& step);

/// In slurmstepd, before it forks the tasks. It waits only if srun has made the offer for this step.
void check_in_with_srun(spank_t spank);

/// In each task.
void renumber_node(spank_t spank);

}  // namespace sadvise::plugin
