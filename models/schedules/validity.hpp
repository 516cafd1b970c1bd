#pragma once

#include <cstdint>

#include "models/core/wishes.hpp"
#include "models/schedules/catalogue.hpp"

// When a hint keeps a program right. Open MPI's rules bypass the checks that its own choice makes, whereas
// MPICH falls back by itself where a forced algorithm does not apply.

namespace sadvise {

/// Whether a hint may select `algorithm` with this segment size, on any communicator that it can reach.
bool may_hint(Library library, const Algorithm& algorithm, std::uint32_t segment_bytes, Level level);

/// Whether hints may select different algorithms for different sizes of a collective.
bool may_vary_by_size(Library library, Collective collective, Level level);

}  // namespace sadvise
