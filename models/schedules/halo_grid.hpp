#pragma once

#include <array>

#include "models/core/ids.hpp"

namespace sadvise {

/// The extents that Open MPI's MPI_Dims_create gives `ranks` in three dimensions, largest first. Ranks are
/// row-major: the one at (x, y, z) is (x * grid[1] + y) * grid[2] + z.
std::array<Rank, 3> halo_grid(Rank ranks);

}  // namespace sadvise
