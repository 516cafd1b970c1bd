#pragma once

#include <vector>

#include "advisor/formats/text/text.hpp"
#include "models/network/fit/observation.hpp"
#include "models/network/graph/network.hpp"

namespace sadvise {

/// Reads a table of source, destination, latency_us and bandwidth_mb_s. Each row becomes the two round trips
/// that would have measured it, so that it feeds the same fit as the probe. A pair that is listed twice gets
/// its mean.
std::vector<Observation> read_links(const TextFile& file, const Network& network);

}  // namespace sadvise
