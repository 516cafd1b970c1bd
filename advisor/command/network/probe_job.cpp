#include "advisor/command/network/probe_job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "advisor/formats/text/hostlist.hpp"
#include "advisor/formats/text/table.hpp"
#include "advisor/system/child.hpp"

namespace sadvise::command {
namespace {

/// It turns advice off by SADVISE= and not by --advise, which a client without the plugin would refuse.
std::vector<std::string> command_for(const std::string& client, const std::vector<std::string>& nodes,
                                     std::uint32_t tasks_per_node) {
  return {"env",
          "SADVISE=off",
          ring_fence_setting,
          client,
          "--job-name=sadvise-probe",
          "--exclusive",
          fmt::format("--ntasks-per-node={}", tasks_per_node),
          fmt::format("--nodes={}", nodes.size()),
          "--nodelist=" + compress_hostlist(nodes)};
}

void run_and_read_lines(const std::vector<std::string>& command, const std::string& input,
                        const ProbeJob::TakeLine& take_line) {
  std::signal(SIGPIPE, SIG_IGN);
  Child client(command);
  client.channel().write_all(input, "give the probe's job its plan");
  client.end_input();
  while (const auto line = client.channel().read_line()) take_line(*line);
  if (!client.wait()) throw Error("the probe's job failed, as Slurm says above; nothing was stored");
}

/// salloc does not know --mpi.
bool is_for_steps(const std::string& option) { return option.starts_with("--mpi="); }

}  // namespace

void ProbeJob::run(const TakeLine& take_line) const {
  std::vector<std::string> command = command_for("srun", nodes, 1);
  command.insert(command.end(), {"--input=0", "--kill-on-bad-exit"});
  command.insert(command.end(), srun_options.begin(), srun_options.end());
  command.push_back(program);
  command.insert(command.end(), arguments.begin(), arguments.end());
  run_and_read_lines(command, input, take_line);
}

void ProbeJob::run_script(std::uint32_t tasks_per_node, const TakeLine& take_line) const {
  std::vector<std::string> command = command_for("salloc", nodes, tasks_per_node);
  std::ranges::remove_copy_if(srun_options, std::back_inserter(command), is_for_steps);
  command.insert(command.end(), {"--quiet", "bash", "-s"});
  run_and_read_lines(command, input, take_line);
}

std::string ProbeJob::step_command() const {
  const auto option = std::ranges::find_if(srun_options, is_for_steps);
  return fmt::format("srun </dev/null --kill-on-bad-exit {} {}",
                     option == srun_options.end() ? "" : quoted_for_shell(*option),
                     quoted_for_shell(program));
}

}  // namespace sadvise::command
