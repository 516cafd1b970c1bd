#pragma once

#include <algorithm>

#include "models/core/estimate.hpp"

namespace sadvise {

/// A proposal replaces an earlier one, Slurm's own first of all, only if it is better by this factor.
inline constexpr double min_speedup_to_change = 1.02;

/// Whether a predicted time is enough of a gain to depart from Slurm's own placement: a tenth of the
/// baseline, and its standard error. The two share most of their error, so it counts once.
inline bool is_clear_gain(const Estimate& baseline, const Estimate& advised) {
  return baseline.value - advised.value > std::max(0.1 * baseline.value, baseline.uncertainty);
}

}  // namespace sadvise
