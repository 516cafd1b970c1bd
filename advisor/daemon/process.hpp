#pragma once

#include "advisor/formats/config/config.hpp"

namespace sadvise::daemon {

/// Serves until SIGTERM or SIGINT, and reloads at SIGHUP. A failure to start is an Error.
void run(const Config& config);

}  // namespace sadvise::daemon
