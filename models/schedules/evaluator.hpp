#pragma once

#include <vector>

#include "models/core/estimate.hpp"
#include "models/core/placement.hpp"
#include "models/core/traffic.hpp"
#include "models/network/graph/network.hpp"
#include "models/schedules/congestion.hpp"

namespace sadvise {

/// The time of `traffic`, once, on `placement`. In an alltoall each rank sends straight to every other; the
/// other collectives run the algorithm that the traffic's library picks by itself.
Estimate predict_seconds(const Network& network, const Placement& placement, const Traffic& traffic,
                         BackgroundLoad background = {});

/// The bytes that `traffic` puts on each link, indexed by LinkId.
std::vector<double> link_bytes(const Network& network, const Placement& placement, const Traffic& traffic);

}  // namespace sadvise
