#include "advisor/jobs/launch/step_nodes.hpp"

#include "advisor/decide/slurm_model/slurm_topology.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "advisor/jobs/job_service.hpp"

namespace sadvise::jobs {

// The plugin is not told how a step is laid out, so Slurm is asked wherever the allocation leaves that open.
std::vector<std::string> nodes_of(const protocol::Launch& launch, bool may_ask_slurm,
                                  const Context& context) {
  const protocol::Step& step = launch.step;
  ClusterMonitor& monitor = context.service.monitor;
  const auto ask_slurm = [&] {
    return may_ask_slurm && launch.number
               ? monitor.nodes_of_step(step.job, *launch.number, context.config.deadline / 3)
               : std::vector<std::string>{};
  };
  if (count_hostlist(step.allocation) != launch.nodes) return ask_slurm();

  std::vector<std::string> listed = expand_hostlist(step.allocation);
  const auto view = monitor.latest();
  // A batch script's mpirun follows the list, and an order of ours replaces Slurm's.
  const bool is_reordered = launch.order && launch.order->advice.action == Action::offered;
  if (!view || !launch.number || is_reordered) return listed;
  std::vector<std::string> cyclic = in_slurms_table_order(view->snapshot, listed);
  const auto in_blocks = in_slurms_block_order(view->snapshot, step.partition, listed);
  if (in_blocks && (launch.tasks > launch.nodes || *in_blocks == cyclic)) return *in_blocks;
  std::vector<std::string> told = ask_slurm();
  return told.empty() ? cyclic : told;
}

}  // namespace sadvise::jobs
