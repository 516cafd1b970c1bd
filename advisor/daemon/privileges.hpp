#pragma once

#include "advisor/formats/config/config.hpp"
#include "advisor/jobs/steer/weight_manager.hpp"

namespace sadvise::daemon {

/// Does all that needs root, and then becomes `config.user` for good. Call it before any thread starts.
/// Returns the way to the privileged child, which is empty if the daemon was not started as root.
jobs::SetWeights start_child_and_drop_privileges(const Config& config);

}  // namespace sadvise::daemon
