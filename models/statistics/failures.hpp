#pragma once

#include "models/statistics/attribution.hpp"

namespace sadvise {

/// Finds the periods in which a part failed more of its runs than like runs fail elsewhere, and adds them to
/// its Health. `healths` is by Parts::owner.
void add_failures(const RunLog& log, const RunLocations& locations, const Cluster* cluster,
                  const Resets& resets, std::vector<Health>& healths);

}  // namespace sadvise
