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
      {"nodes", "List nodes with their rates and verdicts", nodes_command()},
      {"links", "List the links between switches", links_command()},
      {"place", "Choose nodes and their order, beside Slurm's best fit", place_command()},
      {"collectives", "Choose MPI algorithms for a set of nodes", collectives_command()},
      {"env", "Print hints as variables for a shell", env_command()},
      {"jobs", "List jobs and their outcomes", jobs_command()},
      {"job", "Explain what was decided for one job", job_command()},
      {"release", "Put back every node weight that sadvise has changed", release_command()},
  };
}

}  // namespace sadvise::command
