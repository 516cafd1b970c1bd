#pragma once

#include <cstdint>
#include <functional>

namespace sadvise::testing {

struct CubeSetup {
  int dimensions = 6;
  int flits = 32;
  int channels = 3;
  double broadcast_share = 0;
};

struct CubeOutcome {
  double unicast_cycles = 0;
  double broadcast_cycles = 0;
  /// Messages were finished as fast as they came.
  bool keeps_up = false;
};

/// A hypercube with Duato's routing and broadcasts along binomial trees, under Poisson traffic of `rate`
/// messages a node and cycle. The first fifth of the cycles is not measured.
CubeOutcome simulate_cube(const CubeSetup& setup, double rate, std::int64_t cycles);

/// The highest load below `ceiling` that is kept up with, to 1/128 of that.
double highest_load(double ceiling, const std::function<bool(double)>& keeps_up);

/// In messages a node and cycle.
double cube_saturation_rate(const CubeSetup& setup, std::int64_t cycles);

}  // namespace sadvise::testing
