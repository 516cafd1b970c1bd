#pragma once

#include "plugin/spank/spank.hpp"

namespace sadvise::plugin {

/// Asks for the hints of a batch script, whose mpirun passes them
/// to every rank. It runs on the compute node as the user, just before the script.
void on_task_start(spank_t spank);

}  // namespace sadvise::plugin
