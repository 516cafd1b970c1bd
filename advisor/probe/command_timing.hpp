#pragma once

namespace sadvise::probe {

/// Runs a command, whose words end with a null pointer, and prints its time in place of its standard output.
/// Returns whether it succeeded. It is timed on its node, since a loaded network delays srun's messages too.
bool time_command(char** command);

}  // namespace sadvise::probe
