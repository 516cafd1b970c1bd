#pragma once

#include <span>
#include <vector>

#include "models/core/estimate.hpp"

namespace sadvise {

// Each of these needs at least one value.

double median(std::vector<double> values);

/// The mean with its standard error, which is 0 for a single value.
Estimate mean(std::span<const double> values);

/// The standard deviation of a normal sample with the same median distance from its center. A few outliers do
/// not move it.
double robust_deviation(std::vector<double> distances);
double robust_deviation(std::vector<double> values, double center);

/// The median with a standard error from the median absolute deviation, so that a few outliers move neither.
Estimate robust_center(const std::vector<double>& values);

/// The half width, in standard errors, of Student's two-sided interval that covers with `confidence`.
double student_t(double confidence, double degrees_of_freedom);

}  // namespace sadvise
