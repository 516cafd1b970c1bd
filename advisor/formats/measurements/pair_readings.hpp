#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/network/fit/observation.hpp"

// What the readers of other benchmarks' results have in common.

namespace sadvise {

/// What a benchmark found from one node to another. A figure that is 0, negative or not finite counts as
/// absent, and a pair with neither figure is dead: it was tried, and carried nothing.
struct PairReading {
  std::string source;
  std::string destination;
  /// One way.
  std::optional<double> latency_us;
  /// MB = 10^6 bytes.
  std::optional<double> bandwidth_mb_s;
};

/// Each reading becomes the round trips that would have measured it, so that it feeds the same fit as the
/// probe. A pair that is listed twice gets its mean, and is dead only if it never carried anything.
std::vector<Observation> observations_of(std::vector<PairReading> readings);

/// Whether a cell says that there is no result, as "", "NaN", "N/A", "-1" and "timeout" do.
bool means_no_result(std::string_view cell);

}  // namespace sadvise
