#pragma once

#include <optional>

#include "models/statistics/benefit.hpp"

namespace sadvise {

/// A share of the run time.
inline constexpr double sought_gain = 0.05;

/// How many more runs, treated and control together, would show `sought_gain` four times in five. Nothing if
/// the benefit already has a result, or if `control_share` leaves one arm empty.
std::optional<std::size_t> runs_needed(const History& history, const Benefit& benefit, double control_share);

}  // namespace sadvise
