#pragma once

#include "plugin/spank/spank.hpp"

// The plugin's part in srun, sbatch and salloc.

namespace sadvise::plugin {

/// Before the options are read.
void on_client_start(spank_t spank);

/// Asks about a job that is about to be submitted. Runs once for each component of a heterogeneous job.
void on_options_read(spank_t spank);

/// Asks for a step's hints, and sets them in the environment that srun gives to every task.
void on_step_launch(spank_t spank);

/// Reports how long the step took.
void on_client_exit();

}  // namespace sadvise::plugin
