#include "models/statistics/sample.hpp"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace sadvise {

double median(std::vector<double> values) {
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::ranges::nth_element(values, middle);
  return values.size() % 2 == 1 ? *middle : (*middle + *std::max_element(values.begin(), middle)) / 2;
}

Estimate mean(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  const double average = std::accumulate(values.begin(), values.end(), 0.0) / count;
  if (values.size() < 2) return {average, 0};
  double squares = 0;
  for (const double value : values) squares += (value - average) * (value - average);
  return {average, std::sqrt(squares / (count - 1) / count)};
}

double robust_deviation(std::vector<double> distances) {
  constexpr double deviations_per_median_distance = 1.4826;
  return deviations_per_median_distance * median(std::move(distances));
}

double robust_deviation(std::vector<double> values, double center) {
  for (double& value : values) value = std::abs(value - center);
  return robust_deviation(std::move(values));
}

Estimate robust_center(const std::vector<double>& values) {
  // The median's standard error over the mean's, for a normal sample.
  constexpr double inefficiency = 1.2533;
  const double center = median(values);
  return {center,
          inefficiency * robust_deviation(values, center) / std::sqrt(static_cast<double>(values.size()))};
}

double student_t(double confidence, double degrees_of_freedom) {
  using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  return quantile(boost::math::students_t_distribution<double, InDoubles>(degrees_of_freedom),
                  (1 + confidence) / 2);
}

}  // namespace sadvise
