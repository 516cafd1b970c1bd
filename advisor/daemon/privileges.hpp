#pragma once

#include "advisor/formats/config.hpp"
#include "advisor/service/live/weights.hpp"

namespace sadvise::daemon {

/// Does all that needs root, and then becomes `config.user` for good. Call it before any thread starts.
/// Returns the way to the privileged child, which is empty if the daemon was not started as root.
service::SetWeights start_child_and_drop_privileges(const Config& config);

}  // namespace sadvise::daemon
