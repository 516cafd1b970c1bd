#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace sadvise {

/// What the preload has measured of one node in one run. A run's nodes are listed in the order of their first
/// ranks.
struct NodeTime {
  std::string node;
  std::uint32_t ranks = 0;
  /// Outside MPI, as a mean over its ranks.
  double busy_seconds = 0;
  /// Of a transfer to it from the node before it in the list, where the last comes before the first.
  std::optional<double> incoming_seconds_per_byte;
};

}  // namespace sadvise
