#pragma once

#include "plugin/mpi/library.hpp"

namespace sadvise::preload {

enum class Presence {
  on_all_ranks,
  not_on_all_ranks,
  /// The library has no messages with which to ask.
  unknown
};

/// Whether every rank of MPI_COMM_WORLD has loaded this library. All that have it get the same answer, and
/// its messages cannot match a receive of the ranks that lack it. Finding that one is missing takes five
/// seconds. Call it once, in MPI_Init, while the error handler is MPI_ERRORS_RETURN.
Presence check_presence(const Mpi& mpi);

}  // namespace sadvise::preload
