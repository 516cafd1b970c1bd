#pragma once

#include "models/schedules/catalogue.hpp"

// Open MPI's `tuned` component.

namespace sadvise::openmpi {

std::span<const Algorithm> algorithms(Library library);

/// What it picks by itself for a commutative operation. 4.1 and 5.0 agree, and neither ever segments.
const Algorithm& own_choice(Collective collective, const Call& call);
Schedule default_schedule(Collective collective, const Call& call);

}  // namespace sadvise::openmpi
