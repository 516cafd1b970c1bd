#pragma once

#include "plugin/mpi/library.hpp"

namespace sadvise::preload {

/// Whether every rank of MPI_COMM_WORLD has loaded this library. All that have it get the same answer, and
/// its messages cannot match a receive of the ranks that lack it. Finding that one is missing takes five
/// seconds. Call it once, in MPI_Init, while the error handler is MPI_ERRORS_RETURN.
bool all_ranks_have_preload(const Mpi& mpi);

}  // namespace sadvise::preload
