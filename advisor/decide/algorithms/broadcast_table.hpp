#pragma once

#include <span>
#include <vector>

#include "advisor/decide/algorithms/calibration.hpp"
#include "models/core/advise_options.hpp"
#include "models/schedules/broadcast_rule.hpp"

namespace sadvise {

/// What the preloaded MPI_Bcast does from `rule.min_bytes` on, with the times at that size.
struct BroadcastChoice {
  BroadcastRule rule;
  Estimate predicted_seconds;
  /// Of the fastest of the possible libraries, with its hints.
  double library_seconds = 0;
};

/// For a communicator of all the ranks of `placement`, which `pricer` prices: ascending, from 0 bytes. The
/// round-optimal broadcast gets the sizes at which it clearly beats each of `libraries`.
std::vector<BroadcastChoice> choose_broadcasts(const Network& network, const Placement& placement,
                                               Pricer& pricer, const Calibration& calibration,
                                               std::span<const LibraryName> libraries, Level level);

/// The same as rules, after those for communicators on a part of the nodes. Empty if all is left to the
/// library.
std::vector<BroadcastRule> broadcast_table(const Network& network, const Placement& placement, Pricer& pricer,
                                           const Calibration& calibration,
                                           std::span<const LibraryName> libraries, Level level);

}  // namespace sadvise
