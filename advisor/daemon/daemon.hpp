#pragma once

#include "advisor/formats/config.hpp"

namespace sadvise::daemon {

/// Serves until SIGTERM or SIGINT.
void run(const Config& config);

}  // namespace sadvise::daemon
