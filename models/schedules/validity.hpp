#pragma once

#include <cstdint>

#include "models/core/wishes.hpp"
#include "models/schedules/catalogue.hpp"

// When a hint keeps a program right. Open MPI's rules bypass the checks that its own choice makes, whereas
// MPICH falls back by itself where a forced algorithm does not apply.

namespace sadvise {

/// Whether a hint may select `algorithm` with this segment size, on any communicator that it can reach.
///
/// At `exact` it never may. Each rank of Open MPI reads the rules file for itself, and the job hangs if only
/// some can; a rule also makes the library read arguments that MPI lets a program leave invalid. A variable
/// of MPICH's holds for every size and communicator, and so slows some programs' calls.
bool may_hint(Library library, const Algorithm& algorithm, std::uint32_t segment_bytes, Level level);

/// Whether the hint is harmless if the step turns out to run another release than `library`.
bool is_known_to_every_release(Library library, const Algorithm& algorithm);

/// Whether hints may select different algorithms for different sizes of a collective.
bool may_vary_by_size(Library library, Collective collective);

}  // namespace sadvise
