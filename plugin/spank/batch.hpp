#pragma once

#include "plugin/spank/spank.hpp"

namespace sadvise::plugin {

/// The plugin's one part on a compute node: it asks for the hints of a batch script, whose mpirun passes them
/// to every rank. It runs as the user, just before the script. No other task is touched, so nothing depends
/// on the plugin being on every node.
void on_task_start(spank_t spank);

}  // namespace sadvise::plugin
