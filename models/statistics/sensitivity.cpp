#include "models/statistics/sensitivity.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "models/core/error.hpp"
#include "models/statistics/sample.hpp"

namespace sadvise {
namespace {

/// Chosen by judgement. The first keeps a ratio finite when the quiet runs are equal. Below the second, the
/// network slowdowns vary too little to fit a slope to.
constexpr double min_quiet_variation = 0.001;
constexpr double min_deviation_of_slowdowns = 0.02;
/// For the bootstrap. It leaves 100 draws in each tail of a 90% interval.
constexpr std::size_t resamples = 2000;

/// Sums of squares and of products about the means.
struct Moments {
  double x_mean = 0;
  double y_mean = 0;
  double xx = 0;
  double xy = 0;
  double yy = 0;
};

Moments moments_of(std::span<const double> xs, std::span<const double> ys) {
  Moments sums{mean(xs).value, mean(ys).value};
  for (std::size_t index = 0; index < xs.size(); ++index) {
    const double x = xs[index] - sums.x_mean;
    const double y = ys[index] - sums.y_mean;
    sums.xx += x * x;
    sums.xy += x * y;
    sums.yy += y * y;
  }
  return sums;
}

/// Equal values share their mean rank.
std::vector<double> ranks_of(std::span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  std::vector<double> ranks;
  for (const double value : values) {
    const auto [first, last] = std::equal_range(sorted.begin(), sorted.end(), value);
    ranks.push_back((first - sorted.begin()) + (last - first) / 2.0);
  }
  return ranks;
}

double variation_of(const std::vector<double>& seconds) {
  const Estimate average = mean(seconds);
  return average.uncertainty * std::sqrt(seconds.size()) / average.value;
}

std::array<double, 3> coefficients(const std::vector<double>& quiet, const std::vector<double>& loaded) {
  const double of_mean = mean(loaded).value / mean(quiet).value;
  const double of_variation = variation_of(loaded) / std::max(min_quiet_variation, variation_of(quiet));
  return {of_mean, of_variation, of_mean * of_variation};
}

LoadResponse response_to_load(const std::vector<double>& quiet, const LoadedRuns& load) {
  std::mt19937 random;
  const auto resampled = [&](const std::vector<double>& values) {
    std::vector<double> drawn(values.size());
    for (double& value : drawn) value = values[random() % values.size()];
    return drawn;
  };
  std::array<std::vector<double>, 3> draws;
  for (std::size_t round = 0; round < resamples; ++round) {
    const std::vector<double> quiet_drawn = resampled(quiet);
    const auto drawn = coefficients(quiet_drawn, resampled(load.seconds));
    for (std::size_t index = 0; index < draws.size(); ++index) draws[index].push_back(drawn[index]);
  }
  const auto measured = coefficients(quiet, load.seconds);
  const auto interval = [&](std::size_t index) {
    std::ranges::sort(draws[index]);
    const std::size_t tail = std::lround(resamples * (1 - default_confidence) / 2);
    return Interval{measured[index], draws[index][tail], draws[index][resamples - 1 - tail]};
  };
  return {load.network_slowdown, variation_of(load.seconds), interval(0), interval(1), interval(2)};
}

void check_runs(const std::vector<double>& seconds) {
  if (seconds.size() < 2) throw Error("cannot judge sensitivity: each level of load needs at least two runs");
  for (const double value : seconds) {
    if (!std::isfinite(value) || value <= 0) {
      throw Error(fmt::format("cannot judge sensitivity: a run took {} seconds", value));
    }
  }
}

}  // namespace

std::optional<Association> associate(std::span<const double> trait, std::span<const double> seconds) {
  const Moments sums = moments_of(ranks_of(trait), ranks_of(seconds));
  if (sums.xx == 0 || sums.yy == 0) return std::nullopt;
  const double correlation = sums.xy / std::sqrt(sums.xx * sums.yy);
  return Association{correlation, std::erfc(std::abs(correlation) * std::sqrt((trait.size() - 1) / 2.0))};
}

std::optional<Interval> fit_sigma(std::span<const double> network_slowdowns,
                                  std::span<const double> seconds) {
  const double count = seconds.size();
  if (count < 4) return std::nullopt;
  const Moments sums = moments_of(network_slowdowns, seconds);
  if (std::sqrt(sums.xx / count) < min_deviation_of_slowdowns) return std::nullopt;
  const double slope = sums.xy / sums.xx;
  const double quiet_seconds = sums.y_mean + slope * (1 - sums.x_mean);
  if (quiet_seconds <= 0) return std::nullopt;

  // Loaded runs scatter more than quiet ones, so each run brings its own residual (White 1980). It moves
  // sigma through the slope and through T0.
  const double sigma = slope / quiet_seconds;
  double variance = 0;
  for (std::size_t index = 0; index < seconds.size(); ++index) {
    const double x = network_slowdowns[index] - sums.x_mean;
    const double on_quiet = 1 / count + (1 - sums.x_mean) * x / sums.xx;
    variance += std::pow((x / sums.xx - sigma * on_quiet) * (seconds[index] - sums.y_mean - slope * x), 2);
  }
  const double error = std::sqrt(variance * count / (count - 2)) / quiet_seconds;
  return Interval::around(sigma, student_t(default_confidence, count - 2) * error);
}

std::optional<double> network_goal(const Interval& sigma, double tolerated_slowdown) {
  return sigma.low > 0 ? std::optional(1 + tolerated_slowdown / sigma.value) : std::nullopt;
}

double compute_seconds_for_load(double communication_seconds, double load) {
  if (!(load > 0 && load <= 1)) {
    throw Error(fmt::format("cannot emulate a load of {}: it must be above 0 and at most 1", load));
  }
  return communication_seconds * (1 - load) / load;
}

SensitivityExperiment analyse_experiment(const std::vector<double>& quiet_seconds,
                                         const std::vector<LoadedRuns>& loads) {
  check_runs(quiet_seconds);
  SensitivityExperiment experiment{mean(quiet_seconds).value, variation_of(quiet_seconds)};
  std::vector<double> seconds = quiet_seconds;
  std::vector<double> slowdowns(seconds.size(), 1);
  for (const LoadedRuns& load : loads) {
    check_runs(load.seconds);
    experiment.responses.push_back(response_to_load(quiet_seconds, load));
    seconds.insert(seconds.end(), load.seconds.begin(), load.seconds.end());
    slowdowns.resize(seconds.size(), load.network_slowdown);
  }
  experiment.sigma = fit_sigma(slowdowns, seconds);
  return experiment;
}

}  // namespace sadvise
