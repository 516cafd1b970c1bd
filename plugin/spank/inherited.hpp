#pragma once

namespace sadvise::plugin {

/// Removes the variables that an outer job's hints put into this environment, so that an inner srun or a
/// nested sbatch starts from the user's own. One that the user has changed since is theirs, and stays.
void drop_inherited_hints();

}  // namespace sadvise::plugin
