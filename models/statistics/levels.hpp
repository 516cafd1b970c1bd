#pragma once

#include <cstddef>
#include <span>
#include <vector>

// The structure of one series of log run times: the levels that it visits, and when they moved.

namespace sadvise {

struct TimeLevel {
  double center = 0;
  double share = 0;
};

struct Levels {
  /// Ascending, and at least one. Outliers belong to none.
  std::vector<TimeLevel> levels;
  /// The standard deviation about a level.
  double scale = 0;
  /// Of all values that belong to a level, taken together.
  double mean = 0;
  double total_scale = 0;

  double nearest(double value) const;
};

/// Splits values into clearly separate levels, by the classification likelihood of a normal mixture (Celeux
/// and Govaert 1992), which leaves a bell or a flat distribution whole. Needs at least one value.
Levels find_levels(std::vector<double> values, double min_scale);

/// The positions, ascending, at which the series shifts to a new lasting level. It uses binary segmentation,
/// with outliers clipped.
std::vector<std::size_t> find_shifts(std::span<const double> series, double min_scale);

}  // namespace sadvise
