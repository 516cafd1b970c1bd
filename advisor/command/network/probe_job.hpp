#pragma once

#include <functional>
#include <string>
#include <vector>

#include "advisor/formats/config/config.hpp"

namespace sadvise::command {

/// For the environment of every MPI step. On fewer nodes than TreeWidth, Slurm's default PMIx fence waits for
/// no other node, and Open MPI crashes in a rank that gets a message while it is still in MPI_Init.
inline constexpr const char* ring_fence_setting = "SLURM_PMIX_FENCE=ring";

/// A run of sadvise-probe through srun, alone on its nodes and without advice.
struct ProbeJob {
  std::vector<std::string> nodes;
  /// Further options of srun.
  std::vector<std::string> srun_options;
  /// sadvise-probe's own arguments, and its standard input.
  std::vector<std::string> arguments;
  std::string input;

  std::string program = installed_path("libexec/sadvise/sadvise-probe");

  using TakeLine = std::function<void(const std::string&)>;

  /// Waits for it, and hands over each line that it prints. A job that fails is an Error.
  void run(const TakeLine& take_line) const;

  /// The same where Slurm gives some of the nodes to no job. It allocates the others, calls `before_start`,
  /// and then starts the step on all with `srun --no-allocate`, which only root and SlurmUser may do.
  void run_with_drained(const std::vector<std::string>& drained, const std::function<void()>& before_start,
                        const TakeLine& take_line) const;

  /// As `run`, but `input` is a bash script, which runs in the allocation and starts the steps itself.
  void run_script(std::uint32_t tasks_per_node, const TakeLine& take_line) const;

  /// The start of a step's command in that script, up to sadvise-probe's own arguments.
  std::string step_command() const;
};

}  // namespace sadvise::command
