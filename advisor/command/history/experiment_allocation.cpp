#include "advisor/command/history/experiment_allocation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "advisor/command/network/probe_job.hpp"
#include "advisor/command/slurm_clients.hpp"
#include "advisor/formats/config/config.hpp"
#include "advisor/formats/measurements/load_lines.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "models/core/records.hpp"

namespace sadvise::command {
namespace {

std::string probe_path() { return installed_path("libexec/sadvise/sadvise-probe"); }

/// salloc keeps the nodes while its shell runs, and that ends when our side of its input closes.
std::vector<std::string> salloc_command(const protocol::LoadPlan& plan,
                                        const std::vector<std::string>& options) {
  std::vector<std::string> nodes = plan.program_nodes;
  nodes.insert(nodes.end(), plan.load_nodes.begin(), plan.load_nodes.end());
  std::vector<std::string> command = without_slurm_inputs();
  command.insert(command.end(),
                 {"SADVISE=off", "salloc", fmt::format("--job-name={}", probe_job_name), "--exclusive",
                  fmt::format("--nodes={}", nodes.size()), "--nodelist=" + compress_hostlist(nodes)});
  command.insert(command.end(), options.begin(), options.end());
  command.insert(command.end(), {"sh", "-c", "echo $SLURM_JOB_ID; read -r end; true"});
  return command;
}

/// The number in the next line that sadvise-probe prints. Lines from the MPI library are skipped.
double next_answer(Child& child, const std::string& who) {
  while (const auto line = child.channel().read_line()) {
    if (const auto figure = read_load_answer(*line)) return *figure;
  }
  throw Error(who + " failed, as srun says above");
}

}  // namespace

ExperimentAllocation::ExperimentAllocation(protocol::LoadPlan plan,
                                           const std::vector<std::string>& salloc_options,
                                           std::vector<std::string> srun_options)
    : plan_(std::move(plan)),
      srun_options_(std::move(srun_options)),
      allocation_(salloc_command(plan_, salloc_options)),
      job_id_(allocation_.channel().read_line().value_or("")) {
  if (!parse_count(job_id_)) throw Error("cannot get the nodes for the experiment, as salloc says above");
  std::signal(SIGPIPE, SIG_IGN);
  emulator_.emplace(probe_step("emulate", plan_.load_nodes));
}

void ExperimentAllocation::set_load(double load) {
  emulator_->channel().write_all(fmt::format("{}\n", load), "reach the emulated job");
  next_answer(*emulator_, "the emulated job");
}

double ExperimentAllocation::time_exchange() const {
  Child exchange(probe_step("exchange", plan_.program_nodes));
  exchange.end_input();
  return next_answer(exchange, "the timing of the network");
}

double ExperimentAllocation::time_program(const std::vector<std::string>& command,
                                          std::uint64_t tasks_per_node) const {
  std::vector<std::string> launch = step(plan_.program_nodes, tasks_per_node);
  launch.insert(launch.end(), {"--input=none", probe_path(), "time"});
  launch.insert(launch.end(), command.begin(), command.end());
  Child program(launch);
  double seconds = 0;
  while (const auto line = program.channel().read_line())
    seconds = std::max(seconds, read_load_answer(*line).value_or(0));
  if (!program.wait()) throw Error(fmt::format("{} failed, so the experiment was given up", command.front()));
  return seconds;
}

std::vector<std::string> ExperimentAllocation::step(const std::vector<std::string>& nodes,
                                                    std::uint64_t tasks_per_node) const {
  std::vector<std::string> command = without_slurm_inputs();
  command.insert(command.end(), {"SADVISE=off", ring_fence_setting, "srun", "--jobid=" + job_id_, "--overlap",
                                 "--kill-on-bad-exit", fmt::format("--nodes={}", nodes.size()),
                                 "--nodelist=" + compress_hostlist(nodes),
                                 fmt::format("--ntasks={}", nodes.size() * tasks_per_node),
                                 fmt::format("--ntasks-per-node={}", tasks_per_node)});
  command.insert(command.end(), srun_options_.begin(), srun_options_.end());
  return command;
}

std::vector<std::string> ExperimentAllocation::probe_step(const std::string& task,
                                                          const std::vector<std::string>& nodes) const {
  std::vector<std::string> command = step(nodes, 1);
  command.insert(command.end(), {"--input=0", probe_path(), task, compress_hostlist(nodes)});
  return command;
}

}  // namespace sadvise::command
