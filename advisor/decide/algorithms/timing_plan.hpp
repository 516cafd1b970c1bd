#pragma once

#include <vector>

#include "advisor/decide/algorithms/calibration.hpp"

namespace sadvise {

/// How long a probe may take, and what each timing is assumed to cost.
struct TimingBudget {
  double seconds = 60;
  /// With warm-up.
  double calls_per_case = 4;
  /// For each case: filling the buffers, and more calls where they are quick.
  double seconds_per_case = 0.04;
};

/// The cases whose timing would reduce the uncertainty most for its cost, most useful first, so that a probe
/// that runs late can stop early. Each of the default's is followed by some of the preload's algorithms at
/// nearly its size. No two of a collective have the same size, and sizes are whole doubles for each rank.
/// `seconds` holds the predicted time of one call, for the probe to replace. `placement` must have equally
/// many consecutive ranks on each node.
std::vector<Timing> plan_timings(const Network& network, const Placement& placement,
                                 const Calibration& calibration, const LibraryName& library,
                                 const TimingBudget& budget);

}  // namespace sadvise
