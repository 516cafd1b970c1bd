#pragma once

#include <string>
#include <vector>

// Slurm's commands take options from the environment. Those that a shell holds for the user's own jobs, or
// has from a job that it runs in, would change the shape, the input and the output of ours.

namespace sadvise::command {

/// The start of a command line that runs the rest without those variables. It keeps what says how to reach
/// Slurm, how to start MPI, and whom to charge. Settings such as NAME=VALUE may follow it.
std::vector<std::string> without_slurm_inputs();

/// The names of the variables that it keeps.
std::vector<std::string> kept_slurm_variables();

/// What one of Slurm's commands prints, when run so. A failure is an Error.
std::vector<std::string> ask_slurm(const std::vector<std::string>& command);

}  // namespace sadvise::command
