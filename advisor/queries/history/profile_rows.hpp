#pragma once

#include "advisor/protocol/jobs.hpp"
#include "models/schedules/profile.hpp"

namespace sadvise::queries {

/// For `job ID`.
protocol::ProfileRow profile_row(Profile profile);

}  // namespace sadvise::queries
