#include "models/statistics/levels.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "models/statistics/sample.hpp"

namespace sadvise {
namespace {

// The constants below were chosen by judgement. `./run bench history` checks them together.

/// Limits the search for levels. A group with fewer values than the minimum counts as outliers.
constexpr std::size_t max_groups = 8;
constexpr std::size_t min_values_in_level = 3;
/// A few values can agree by chance, so the standard deviation starts as if two values had shown this one, a
/// noise of 3%.
constexpr double prior_scale = 0.03;
constexpr double prior_values = 2;

/// A shift must last this many runs, and change log time by `min_shift`, to be told from a few odd runs.
constexpr std::size_t min_values_between_shifts = 4;
constexpr double min_shift = 0.03;
constexpr int max_shift_depth = 12;

struct Range {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
};

struct Cut {
  std::size_t at = 0;
  double squares_explained = 0;
};

/// Means and sums of squares over any range of a series, in constant time.
class RangeSums {
 public:
  explicit RangeSums(std::span<const double> values)
      : origin_(values.front()), sums_(values.size() + 1), squares_(values.size() + 1) {
    for (std::size_t index = 0; index < values.size(); ++index) {
      const double value = values[index] - origin_;
      sums_[index + 1] = sums_[index] + value;
      squares_[index + 1] = squares_[index] + value * value;
    }
  }

  double mean(Range range) const { return origin_ + sum(range) / range.size(); }

  double squares(Range range) const {
    return std::max(0.0,
                    squares_[range.end] - squares_[range.begin] - sum(range) * sum(range) / range.size());
  }

  Cut best_cut(Range range, std::size_t min_side) const {
    const double size = range.size();
    const double average = sum(range) / size;
    Cut best;
    for (std::size_t at = range.begin + min_side; at + min_side <= range.end; ++at) {
      const double left = at - range.begin;
      const double excess = sum({range.begin, at}) - left * average;
      const double explained = excess * excess * size / (left * (size - left));
      if (explained > best.squares_explained) best = {at, explained};
    }
    return best;
  }

 private:
  double sum(Range range) const { return sums_[range.end] - sums_[range.begin]; }

  double origin_;
  std::vector<double> sums_;
  std::vector<double> squares_;
};

double regularised_scale(double squares, double degrees_of_freedom, double min_scale) {
  const double variance =
      (squares + prior_values * prior_scale * prior_scale) / (degrees_of_freedom + prior_values);
  return std::max(min_scale, std::sqrt(variance));
}

/// The negative log-likelihood of a grouping, with a penalty for each group: ln(count) as in the Bayesian
/// information criterion, and 1.5 by judgement. Infinite if half or more of the values are outliers.
double cost_of(const std::vector<Range>& groups, const RangeSums& sums, double count, double min_scale) {
  double squares = 0;
  double cost = 0;
  double in_levels = 0;
  for (const Range group : groups) {
    squares += sums.squares(group);
    cost += group.size() * std::log(count / group.size()) + std::log(count) + 1.5;
    if (group.size() >= min_values_in_level) in_levels += group.size();
  }
  if (groups.size() > 1 && 2 * in_levels <= count) return HUGE_VAL;
  return cost + count * std::log(regularised_scale(squares, count - groups.size(), min_scale));
}

std::vector<Range> best_groups(const RangeSums& sums, std::size_t count, double min_scale) {
  std::vector<Range> groups{{0, count}};
  std::vector<Cut> cuts{sums.best_cut(groups[0], 1)};
  std::vector<Range> best = groups;
  double least_cost = cost_of(groups, sums, count, min_scale);
  while (groups.size() < max_groups) {
    const std::size_t widest = std::ranges::max_element(cuts, {}, &Cut::squares_explained) - cuts.begin();
    if (cuts[widest].squares_explained == 0) break;
    groups.push_back({cuts[widest].at, groups[widest].end});
    groups[widest].end = cuts[widest].at;
    cuts[widest] = sums.best_cut(groups[widest], 1);
    cuts.push_back(sums.best_cut(groups.back(), 1));
    if (const double cost = cost_of(groups, sums, count, min_scale); cost < least_cost) {
      least_cost = cost;
      best = groups;
    }
  }
  std::ranges::sort(best, {}, &Range::begin);
  return best;
}

std::optional<std::size_t> strongest_shift(std::span<const double> series, double min_scale) {
  const std::size_t count = series.size();
  if (count < 2 * min_values_between_shifts) return std::nullopt;
  std::vector<double> values(series.begin(), series.end());
  const double center = median(values);
  const double clip_distance = 3 * std::max(min_scale, robust_deviation(values, center));
  for (std::size_t index = 0; index < count; ++index) {
    values[index] = std::clamp(series[index] - center, -clip_distance, clip_distance);
  }

  const RangeSums sums(values);
  const Cut cut = sums.best_cut({0, count}, min_values_between_shifts);
  const double variance =
      std::max(min_scale * min_scale, (sums.squares({0, count}) - cut.squares_explained) / (count - 2));
  // Chosen by judgement, so that the largest t statistic of pure noise should pass it in under one series of
  // a thousand.
  const double critical = 4.5 + 12.0 / count;
  if (cut.squares_explained < critical * critical * variance) return std::nullopt;
  const auto middle = series.begin() + cut.at;
  const double shift = median({middle, series.end()}) - median({series.begin(), middle});
  return std::abs(shift) >= min_shift ? std::optional(cut.at) : std::nullopt;
}

void append_shifts(std::span<const double> series, Range range, double min_scale, int depth,
                   std::vector<std::size_t>& shifts) {
  const auto shift = strongest_shift(series.subspan(range.begin, range.size()), min_scale);
  if (!shift) return;
  const std::size_t at = range.begin + *shift;
  if (depth < max_shift_depth) append_shifts(series, {range.begin, at}, min_scale, depth + 1, shifts);
  shifts.push_back(at);
  if (depth < max_shift_depth) append_shifts(series, {at, range.end}, min_scale, depth + 1, shifts);
}

}  // namespace

double Levels::nearest(double value) const {
  return std::ranges::min(levels, {}, [&](const TimeLevel& level) { return std::abs(level.center - value); })
      .center;
}

Levels find_levels(std::vector<double> values, double min_scale) {
  std::ranges::sort(values);
  const RangeSums sums(values);
  std::vector<Range> groups = best_groups(sums, values.size(), min_scale);
  if (groups.size() > 1)
    std::erase_if(groups, [](Range group) { return group.size() < min_values_in_level; });

  double count = 0;
  for (const Range group : groups) count += group.size();
  Levels result;
  double within = 0;
  for (const Range group : groups) {
    const double center =
        (values[(group.begin + group.end - 1) / 2] + values[(group.begin + group.end) / 2]) / 2;
    result.levels.push_back({center, group.size() / count});
    result.mean += sums.mean(group) * group.size() / count;
    within += sums.squares(group);
  }
  double between = 0;
  for (const Range group : groups) between += group.size() * std::pow(sums.mean(group) - result.mean, 2);
  result.scale = regularised_scale(within, count - groups.size(), min_scale);
  result.total_scale = regularised_scale(within + between, count - 1, min_scale);
  return result;
}

std::vector<std::size_t> find_shifts(std::span<const double> series, double min_scale) {
  std::vector<std::size_t> shifts;
  append_shifts(series, {0, series.size()}, min_scale, 1, shifts);
  return shifts;
}

}  // namespace sadvise
