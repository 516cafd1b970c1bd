#pragma once

#include <vector>

#include "advisor/decide/algorithms/calibration.hpp"

namespace sadvise {

/// How long a probe may take, and what each timing is assumed to cost.
struct TimingBudget {
  double seconds = 60;
  /// With warm-up.
  double calls_per_case = 4;
  /// For each case: barriers, and filling the buffers.
  double seconds_per_case = 0.01;
  /// For each collective, algorithm and segment size that has a case: its share of starting the program.
  double seconds_per_algorithm = 0.1;
};

/// The cases whose timing would reduce the uncertainty most for its cost, most useful first, so that a probe
/// that runs late can stop early. `seconds` holds the predicted time of one call, for the probe to replace.
/// Sizes are whole doubles for each rank. `placement` must have equally many consecutive ranks on each node.
std::vector<Timing> plan_timings(const Network& network, const Placement& placement,
                                 const Calibration& calibration, const LibraryName& library,
                                 const TimingBudget& budget);

}  // namespace sadvise
