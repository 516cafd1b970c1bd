#pragma once

#include "plugin/mpi/library.hpp"

namespace sadvise::preload {

/// Whether every rank of the world has loaded this library. All that have it get the same answer, and no
/// call of the others can match a message of this. It takes five seconds to say no. Call it once, in
/// MPI_Init, while the world returns its errors.
bool all_ranks_have_preload(const Mpi& mpi);

}  // namespace sadvise::preload
