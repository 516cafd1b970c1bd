#pragma once

#include "models/network/routing/table_routing.hpp"

namespace sadvise {

enum class LanePolicy {
  /// Each adapter is reached by one path from each switch.
  one_path,
  /// Senders take turns among up to ten paths (Flich et al., ICPP 2000).
  rotation
};

/// Picks among the shortest paths so that uniform traffic loads the busiest links least. Its work is bounded:
/// on a large fabric, adapters share lanes and the search stops early.
Lanes balanced_lanes(const ShortestPaths& shortest_paths, LanePolicy policy);

}  // namespace sadvise
