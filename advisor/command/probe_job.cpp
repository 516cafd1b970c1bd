#include "advisor/command/probe_job.hpp"

#include <fmt/core.h>

#include <csignal>

#include "advisor/formats/config.hpp"
#include "advisor/formats/hostlist.hpp"
#include "advisor/system/child.hpp"

namespace sadvise::command {

void ProbeJob::run(const std::function<void(const std::string&)>& take_line) const {
  // SADVISE= and not --advise, which an srun without the plugin would refuse.
  std::vector<std::string> command{"env", "SADVISE=off", "srun", "--job-name=sadvise-probe", "--exclusive", "--input=0",
                                   "--kill-on-bad-exit", "--ntasks-per-node=1", fmt::format("--nodes={}", nodes.size()),
                                   "--nodelist=" + compress_hostlist(nodes)};
  command.insert(command.end(), srun_options.begin(), srun_options.end());
  command.push_back(installed_path("libexec/sadvise/sadvise-probe"));
  command.insert(command.end(), arguments.begin(), arguments.end());

  std::signal(SIGPIPE, SIG_IGN);
  Child srun(command);
  srun.channel().write_all(input, "give srun the probe's plan");
  srun.end_input();
  while (const auto line = srun.channel().read_line()) take_line(*line);
  if (!srun.wait()) throw Error("the probe's job failed, as srun says above; nothing was stored");
}

}  // namespace sadvise::command
