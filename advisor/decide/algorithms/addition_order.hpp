#pragma once

#include "advisor/mpi/preload_algorithms.hpp"

namespace sadvise {

/// Whether the algorithm gives the very bits of the library's default, for an allreduce that sums `bytes` of
/// floating-point numbers of at most 8 bytes each. False wherever the library's source does not make that
/// certain.
bool adds_as_default(const PreloadAlgorithm& algorithm, const MpiLibrary& library, Rank ranks, Rank nodes,
                     std::uint64_t bytes);

}  // namespace sadvise
