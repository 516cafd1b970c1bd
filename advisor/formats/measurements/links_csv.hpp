#pragma once

#include <vector>

#include "advisor/formats/text/text.hpp"
#include "models/network/fit/observation.hpp"
#include "models/network/graph/network.hpp"

namespace sadvise {

/// As check_table_form.
void check_links_table(const TextFile& file);

/// Reads a table of source, destination, latency_us and bandwidth_mb_s, as `observations_of` takes them. A
/// row without a bandwidth is a dead pair, unless three rows in four have only a latency.
std::vector<Observation> read_links(const TextFile& file, const Network& network);

}  // namespace sadvise
