#pragma once

#include <vector>

#include "models/network/graph/cluster.hpp"
#include "models/network/ports/port_health.hpp"

namespace sadvise {

/// By node. Its peers are the nodes of its type, and their usual rate is the median, or the lower of two.
std::vector<DumpedRates> dumped_rates_of(const Cluster& cluster);

}  // namespace sadvise
