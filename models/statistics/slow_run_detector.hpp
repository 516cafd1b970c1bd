#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "models/core/estimate.hpp"

namespace sadvise {

/// Whether a node seemed slow in one run.
struct NodeObservation {
  UnixTime started_at = 0;
  std::string_view user;
  /// Nothing if it seemed sound.
  std::optional<double> slowdown;
  /// That a sound node seems slow in such a run.
  double chance = 0;
  /// Slow runs that share this may share another cause than the node, such as an input with uneven work.
  std::size_t setting = 0;
  /// False if a link between switches would explain it as well.
  bool is_direct = true;
};

/// From how often other nodes seemed slow in like runs.
double chance_of_slow_run(std::size_t slow, std::size_t all);

/// A period in which a node was slow.
struct SlowRuns {
  UnixTime since = 0;
  std::optional<UnixTime> last_good_at;
  std::optional<UnixTime> cleared_at;
  /// The median of its slow runs.
  double slowdown = 1;
  double probability = 1;
  std::size_t runs = 0;
  std::size_t slow_runs = 0;
};

/// Page's cumulative sum test (CUSUM), on the log-likelihood ratio of a slow node against a sound one.
struct SlowRunDetector {
  /// Of all nodes. The more there are, the more evidence a fault takes.
  std::size_t observations = 0;
  /// Otherwise one user's runs alone accuse no node, since a user can make up a profile. Root's still do.
  bool has_one_user = false;

  /// `runs` are one node's, in order of start. A reset ends a period, and earlier runs do not count after it.
  std::vector<SlowRuns> find_periods(std::span<const NodeObservation> runs,
                                     std::optional<UnixTime> reset_at) const;
};

}  // namespace sadvise
