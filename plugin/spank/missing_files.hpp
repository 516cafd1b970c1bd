#pragma once

#include "plugin/spank/spank.hpp"

namespace sadvise::plugin {

/// Runs on the compute node just before a task. If the task cannot read the rules file that its step was
/// given, it gets a copy in memory, made from $SADVISE_MPI_RULES. A rank without the rules would pick other
/// algorithms than the rest, and hang the job.
void copy_unreadable_rules(spank_t spank);

/// Where this node cannot load the preload from the hints directory, gives the task the node's installed
/// copy. Without one it takes the entry out, so that the loader does not complain of it.
void replace_unloadable_preload(spank_t spank);

}  // namespace sadvise::plugin
