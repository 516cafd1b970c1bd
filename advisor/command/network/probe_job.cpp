#include "advisor/command/network/probe_job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "advisor/command/slurm_clients.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "advisor/formats/text/table.hpp"
#include "advisor/formats/text/text.hpp"
#include "advisor/system/child.hpp"
#include "models/core/records.hpp"

namespace sadvise::command {
namespace {

using Words = std::vector<std::string>;

/// Runs in the partners' allocation, so that this lasts as long as the step. It tells when the nodes are
/// ours, and waits for the word to go on. Its first argument names the variables of Slurm's that stay: those
/// of the allocation would mislead a step on other nodes. Open MPI needs a job id, which such a step lacks.
/// On TERM, srun would ask slurmctld to end a step that it does not know. USR1 goes straight to the tasks.
constexpr const char* script_in_allocation = R"(echo granted; read -r _ || exit
job=$SLURM_JOB_ID
for name in "${!SLURM_@}" "${!SRUN_@}"; do [[ " $1 " == *" $name "* ]] || unset "$name"; done
SLURM_JOBID=$job setsid "${@:2}" <&0 &
trap 'kill -USR1 $!; wait $!; exit 1' TERM HUP INT QUIT
wait $!)";

void append(Words& command, const Words& words) { command.insert(command.end(), words.begin(), words.end()); }

Words shape_options(const Words& nodes, std::uint32_t tasks_per_node) {
  return {fmt::format("--job-name={}", probe_job_name), fmt::format("--ntasks-per-node={}", tasks_per_node),
          fmt::format("--nodes={}", nodes.size()), "--nodelist=" + compress_hostlist(nodes)};
}

/// It turns advice off by SADVISE= and not by --advise, which a client without the plugin would refuse.
Words command_for(const std::string& client, const Words& nodes, std::uint32_t tasks_per_node) {
  Words command = without_slurm_inputs();
  append(command, {"SADVISE=off", ring_fence_setting, client});
  append(command, shape_options(nodes, tasks_per_node));
  return command;
}

/// The job that this shell runs in, if that holds all the nodes. A job of our own would wait for it forever.
std::optional<std::string> surrounding_job_with(const Words& nodes) {
  const char* const id = std::getenv("SLURM_JOB_ID");
  if (id == nullptr || !parse_count(id)) return std::nullopt;
  for (const std::string& line :
       ask_slurm({"squeue", "--noheader", "--me", "--states=RUNNING", "--format=%A %N"})) {
    const Words fields = split_list(line, ' ');
    if (fields.size() != 2 || fields[0] != id) continue;
    const Words held = expand_hostlist(fields[1]);
    if (std::ranges::all_of(nodes,
                            [&](const std::string& node) { return std::ranges::count(held, node) > 0; }))
      return id;
  }
  return std::nullopt;
}

void give_input_and_read_lines(Child& client, const std::string& input, const ProbeJob::TakeLine& take_line) {
  std::signal(SIGPIPE, SIG_IGN);
  client.channel().write_all(input, "give the probe's job its plan");
  client.end_input();
  while (const auto line = client.channel().read_line()) take_line(*line);
  if (!client.wait()) throw Error("the probe's job failed, as Slurm says above; nothing was stored");
}

/// salloc does not know --mpi.
bool is_for_steps(const std::string& option) { return option.starts_with("--mpi="); }

}  // namespace

void ProbeJob::run(const TakeLine& take_line) const {
  Words command = command_for("srun", nodes, 1);
  const auto job = surrounding_job_with(nodes);
  append(command, job ? Words{"--jobid=" + *job, "--overlap", fmt::format("--ntasks={}", nodes.size())}
                      : Words{"--exclusive"});
  append(command, {"--input=0", "--kill-on-bad-exit"});
  append(command, srun_options);
  command.push_back(program);
  append(command, arguments);
  Child client(command);
  give_input_and_read_lines(client, input, take_line);
}

void ProbeJob::run_with_drained(const Words& drained, const std::function<void()>& before_start,
                                const TakeLine& take_line) const {
  Words partners = nodes;
  std::erase_if(partners, [&](const std::string& node) { return std::ranges::count(drained, node) > 0; });
  Words command = command_for("salloc", partners, 1);
  std::ranges::remove_copy_if(srun_options, std::back_inserter(command), is_for_steps);
  // If Slurm takes the partners back, the step must end with it.
  append(command, {"--exclusive", "--quiet", "--kill-command=TERM", "bash", "-c", script_in_allocation,
                   "bash", fmt::format("SLURM_PMIX_FENCE {}", fmt::join(kept_slurm_variables(), " ")), "srun",
                   "--no-allocate", "--cpu-bind=none", "--quiet", "--input=0", "--kill-on-bad-exit",
                   fmt::format("--ntasks={}", nodes.size())});
  append(command, shape_options(nodes, 1));
  std::ranges::copy_if(srun_options, std::back_inserter(command), is_for_steps);
  command.push_back(program);
  append(command, arguments);

  Child client(command);
  for (std::optional<std::string> line; line != "granted";) {
    line = client.channel().read_line();
    if (!line) throw Error("cannot get the partners for the test, as Slurm says above");
  }
  before_start();
  give_input_and_read_lines(client, '\n' + input, take_line);
}

void ProbeJob::run_script(std::uint32_t tasks_per_node, const TakeLine& take_line) const {
  Words command = command_for("salloc", nodes, tasks_per_node);
  std::ranges::remove_copy_if(srun_options, std::back_inserter(command), is_for_steps);
  append(command, {"--exclusive", "--quiet", "bash", "-s"});
  Child client(command);
  give_input_and_read_lines(client, input, take_line);
}

std::string ProbeJob::step_command() const {
  const auto option = std::ranges::find_if(srun_options, is_for_steps);
  return fmt::format("srun </dev/null --kill-on-bad-exit {} {}",
                     option == srun_options.end() ? "" : quoted_for_shell(*option),
                     quoted_for_shell(program));
}

}  // namespace sadvise::command
