#include <algorithm>

#include "advisor/command/command.hpp"

// Each command's file defines the function that is named here.
// clang-format off
#define SADVISE_COMMANDS(COMMAND, GROUP) \
  COMMAND("status", "Show the mode, and how much is known", status_command) \
  COMMAND("faults", "List the nodes, cables and switches that are at fault", faults_command) \
  COMMAND("probe", "Measure the network through Slurm", probe_command) \
  GROUP("import", "Read a file into the database") \
  COMMAND("import topology", "topology.conf, topology.yaml, `scontrol show topology` or `ibnetdiscover`", import_topology_command) \
  COMMAND("import routes", "Forwarding tables, as `ibroute` prints them", import_routes_command) \
  COMMAND("import links", "CSV of source,destination,latency_us,bandwidth_mb_s, or the output of mpiGraph, OSU's tests or nccl-tests", import_links_command) \
  COMMAND("import timings", "CSV of collective,algorithm,nodes,tasks_per_node,bytes,seconds", import_timings_command) \
  COMMAND("import jobs", "The output of `sacct -P`, with its header", import_jobs_command) \
  COMMAND("nodes", "List nodes with their rates and verdicts", nodes_command) \
  COMMAND("node", "Show what probes and past jobs say about one node", node_command) \
  COMMAND("node reset", "Forget the past of a node, a link or a switch, after its repair", node_reset_command) \
  COMMAND("node check", "Give a node's verdict to a health checker, with no network call", node_check_command) \
  COMMAND("verify", "Test a repaired node, link or switch, and clear its fault if it passes", verify_command) \
  COMMAND("links", "List the links between switches", links_command) \
  COMMAND("routes", "Judge a routing of the fabric, beside the others", routes_command) \
  COMMAND("generate", "Print a fat tree, torus, hypercube or irregular fabric, for import", generate_command) \
  GROUP("model", "Work out a textbook case") \
  COMMAND("model broadcast", "The rounds of a round-optimal broadcast", model_broadcast_command) \
  COMMAND("model hypercube", "Latency in a wormhole-routed hypercube under load", model_hypercube_command) \
  COMMAND("place", "Choose nodes and their order, beside Slurm's best fit", place_command) \
  COMMAND("collectives", "Choose MPI algorithms for a set of nodes", collectives_command) \
  COMMAND("env", "Print hints as variables for a shell", env_command) \
  COMMAND("jobs", "List jobs and their outcomes", jobs_command) \
  COMMAND("job", "Explain one job: why it was slow, and what was decided", job_command) \
  GROUP("report", "Sum up what past jobs show") \
  COMMAND("report html", "One page with the faults, links, predictions and benefit", report_html_command) \
  COMMAND("replay", "Simulate the past jobs under best fit and under advice", replay_command) \
  COMMAND("sensitivity", "Measure how much a program feels a loaded network", sensitivity_command) \
  COMMAND("doctor", "Check the installation", doctor_command) \
  GROUP("config", "Work with the configuration") \
  COMMAND("config check", "Say whether a configuration file is valid", config_check_command) \
  COMMAND("config show", "Show what applies to a user in a partition", config_show_command) \
  COMMAND("reload", "Have the daemon read its configuration again", reload_command) \
  COMMAND("pause", "Stop changing jobs, at once", pause_command) \
  COMMAND("resume", "End a pause", resume_command) \
  COMMAND("audit", "List who changed what", audit_command) \
  GROUP("db", "Look after the database") \
  COMMAND("db backup", "Write a checked copy", db_backup_command) \
  COMMAND("db restore", "Put a backup in the database's place", db_restore_command) \
  COMMAND("db prune", "Delete old jobs", db_prune_command) \
  COMMAND("db forget", "Delete all that is kept of a user", db_forget_command) \
  COMMAND("release", "Put back every node weight that sadvise has changed", release_command)
// clang-format on

namespace sadvise::command {

#define SADVISE_DECLARE(name, summary, make) std::shared_ptr<Command> make();
#define SADVISE_SKIP(name, summary)
SADVISE_COMMANDS(SADVISE_DECLARE, SADVISE_SKIP)
#undef SADVISE_DECLARE
#undef SADVISE_SKIP

std::vector<CommandEntry> all_commands() {
#define SADVISE_COMMAND(name, summary, make) {name, summary, make()},
#define SADVISE_GROUP(name, summary) {name, summary},
  std::vector<CommandEntry> all{SADVISE_COMMANDS(SADVISE_COMMAND, SADVISE_GROUP)};
#undef SADVISE_COMMAND
#undef SADVISE_GROUP
  const std::vector<CommandEntry> reports = report_commands();
  all.insert(std::ranges::find(all, "report", &CommandEntry::name) + 1, reports.begin(), reports.end());
  return all;
}

}  // namespace sadvise::command
