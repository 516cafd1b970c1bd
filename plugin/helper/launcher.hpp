#pragma once

#include "plugin/helper/events.hpp"

namespace sadvise::helper {

/// For libsadvise-mpirun.so in an mpirun that is about to start, whose arguments and environment are the
/// input. If its program may have the preload, the lines put that in the place of any other hints of the
/// script's. The daemon is not asked: it has answered for the script as a whole.
Response answer_launcher(const HelperInput& input, const Config& config);

}  // namespace sadvise::helper
