#pragma once

#include <cmath>

namespace sadvise {

/// A value with its confidence interval. The level is `default_confidence`, unless stated where it is used.
struct Interval {
  double value = 0;
  double low = 0;
  double high = 0;

  static Interval around(double value, double half_width) {
    return {value, value - half_width, value + half_width};
  }

  /// From a difference of logarithms to a ratio.
  Interval exponential() const { return {std::exp(value), std::exp(low), std::exp(high)}; }

  bool contains(double other) const { return low <= other && other <= high; }
};

inline constexpr double default_confidence = 0.9;
/// The half width of a normal interval with that confidence, in standard errors.
inline constexpr double default_standard_errors = 1.6449;
/// For treated runs against their controls.
inline constexpr double comparison_confidence = 0.95;

}  // namespace sadvise
