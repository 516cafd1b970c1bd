#pragma once

#include "models/core/records.hpp"

namespace sadvise::service {

/// Its nodes were leased, and Slurm really gave it those.
bool was_steered(const JobRecord& job);

/// Why its nodes were or were not chosen, also where nobody asked.
Reason placement_reason(const JobRecord& job);

}  // namespace sadvise::service
