#include "advisor/command/commands.hpp"

namespace sadvise::command {

std::vector<Listing> all_commands() {
  return {
      {"status", "Show the mode, and how much is known", status_command()},
      {"probe", "Measure the network through Slurm", probe_command()},
      {"import", "Read a file into the database"},
      {"import topology", "topology.conf, topology.yaml, or `scontrol show topology`",
       import_topology_command()},
      {"import links", "CSV of source,destination,latency_us,bandwidth_mb_s", import_links_command()},
      {"import timings", "CSV of collective,algorithm,nodes,tasks_per_node,bytes,seconds",
       import_timings_command()},
      {"import jobs", "The output of `sacct -P`, with its header", import_jobs_command()},
      {"nodes", "List nodes with their rates and verdicts", nodes_command()},
      {"node", "Show what probes and past jobs say about one node", node_command()},
      {"node reset", "Forget a node's past, after its repair", node_reset_command()},
      {"links", "List the links between switches", links_command()},
      {"place", "Choose nodes and their order, beside Slurm's best fit", place_command()},
      {"collectives", "Choose MPI algorithms for a set of nodes", collectives_command()},
      {"env", "Print hints as variables for a shell", env_command()},
      {"jobs", "List jobs and their outcomes", jobs_command()},
      {"job", "Explain what was decided for one job", job_command()},
      {"report", "Sum up what past jobs show"},
      {"report variability", "Workloads by the node time that their variability costs",
       report_variability_command()},
      {"report accuracy", "Predicted against measured run times", report_accuracy_command()},
      {"report regressions", "Hints and rank orders that were withdrawn", report_regressions_command()},
      {"report benefit", "Advised jobs against the control group", report_benefit_command()},
      {"report coverage", "The jobs that each mechanism reached or would reach", report_coverage_command()},
      {"replay", "Simulate the past jobs under best fit and under advice", replay_command()},
      {"sensitivity", "Measure how much a program feels a loaded network", sensitivity_command()},
      {"release", "Put back every node weight that sadvise has changed", release_command()},
  };
}

}  // namespace sadvise::command
