#include "advisor/decide/algorithms/comparison.hpp"

#include <algorithm>
#include <cmath>

#include "models/schedules/algorithms.hpp"
#include "models/schedules/regimes.hpp"

namespace sadvise {
namespace {

/// 8 and 32 KiB stay below the usual eager limits of InfiniBand and TCP.
constexpr std::array<std::uint32_t, 5> segment_sizes{0, 8U << 10U, 32U << 10U, 128U << 10U, 1U << 20U};

constexpr std::size_t max_timings = 192;

/// A char and a double complex.
constexpr std::array<double, 2> element_sizes{1, 16};

// The four constants below were chosen by judgement. `./run bench leonardo_timings` and `./run bench
// collective_choice` check the choices that follow from them.

/// A gain under about 5%, however certain, is not worth leaving the library's best-tested algorithm for.
constexpr double min_log_gain = 0.05;

/// Two algorithms use mostly the same links, so half of the error from the network's figures is taken to
/// cancel.
constexpr double unshared_network_error_share = 0.5;

/// Where an algorithm has no timing, this share of the predicted log gain is added to the standard error: the
/// largest predicted gains are the least reliable.
constexpr double untimed_gain_error_share = 0.3;

/// For a flat gather in LMO's congested regime, where no formula predicts the time.
constexpr double congestion_relative_error = 0.5;

}  // namespace

AlgorithmComparison::AlgorithmComparison(Pricer& pricer, const Calibration& calibration,
                                         const LibraryName& library, Collective collective, Level level)
    : pricer_(pricer),
      calibration_(calibration),
      library_(mpi_library(library)),
      collective_(collective),
      correction_(
          calibration.correction(library, collective, pricer.nodes(), pricer.tasks_per_node(), max_timings)) {
  if (library_.ignores_hints(collective, pricer.ranks(), pricer.nodes())) return;
  for (const Algorithm& algorithm : library_.algorithms()) {
    for (const std::uint32_t segment_bytes : segment_sizes) {
      if (algorithm.collective == collective && library_.may_hint(algorithm, segment_bytes, level))
        options_.push_back({&algorithm, segment_bytes});
    }
  }
}

Forecast AlgorithmComparison::forecast(const AlgorithmOption& option, std::uint64_t bytes) {
  Call call{pricer_.ranks(), static_cast<double>(bytes), static_cast<double>(option.segment_bytes)};
  const Run run = library_.run_of(collective_, option.algorithm, call, pricer_.nodes());
  Price price = pricer_.price(run.schedule);
  // With fewer elements than ranks an algorithm may fall back to another. A hint cannot see the datatype, so
  // it is priced for the one that suits it least.
  if (!option.is_default() && !has_blocks(collective_) && call.bytes < element_sizes.back() * call.ranks) {
    for (const double element_bytes : element_sizes) {
      call.element_bytes = element_bytes;
      const Price other =
          pricer_.price(library_.run_of(collective_, option.algorithm, call, pricer_.nodes()).schedule);
      if (other.total().value > price.total().value) price = other;
    }
  }
  const Scales scales = calibration_.scales(library_.name(), *run.algorithm);

  CallFeatures features{run.algorithm, option.segment_bytes, option.is_default(),
                        scales.startup_share(price)};
  features.locate(call.bytes, pricer_.nodes(), pricer_.tasks_per_node());
  double standard_error = price.total().uncertainty / price.total().value;
  if (run.algorithm->schedule == gather::linear && regimes::is_congested(call.block_bytes()))
    standard_error = std::hypot(standard_error, congestion_relative_error);
  const std::size_t timings = correction_.count(features);
  return {option, scales.seconds(price) * std::exp(correction_.mean(features)), features, timings,
          timings == 0 ? standard_error : 0};
}

std::vector<Forecast> AlgorithmComparison::forecasts(std::uint64_t bytes) {
  // A segmented allreduce cuts each rank's block.
  const std::uint64_t cut_bytes = collective_ == Collective::allreduce ? bytes / pricer_.ranks() : bytes;
  std::vector<Forecast> all;
  for (const AlgorithmOption& option : options_) {
    if (option.segment_bytes <= cut_bytes / 2) all.push_back(forecast(option, bytes));
  }
  std::ranges::stable_sort(all, {}, &Forecast::seconds);
  return all;
}

Estimate AlgorithmComparison::estimate(const Forecast& forecast) const {
  return {forecast.seconds, forecast.seconds * std::hypot(correction_.standard_error(forecast.features),
                                                          forecast.network_relative_error)};
}

double AlgorithmComparison::standard_error_of_difference(const Forecast& one, const Forecast& other) const {
  const bool timed = one.timings > 0 && other.timings > 0;
  return std::hypot(
      correction_.standard_error_of_difference(one.features, other.features),
      unshared_network_error_share * std::hypot(one.network_relative_error, other.network_relative_error),
      timed ? 0 : untimed_gain_error_share * std::log(one.seconds / other.seconds));
}

std::optional<Forecast> AlgorithmComparison::clear_winner(const std::vector<Forecast>& forecasts,
                                                          const Forecast& default_forecast) const {
  std::optional<Forecast> winner;
  double best_lower_bound = 0;
  for (const Forecast& each : forecasts) {
    const double gain = std::log(default_forecast.seconds / each.seconds);
    if (gain <= std::max(min_log_gain, best_lower_bound)) break;
    const double gain_lower_bound = gain - standard_error_of_difference(each, default_forecast);
    if (gain_lower_bound <= best_lower_bound) continue;
    best_lower_bound = gain_lower_bound;
    winner = each;
  }
  return winner;
}

Forecast AlgorithmComparison::expected(std::uint64_t bytes) {
  const Forecast default_forecast = forecast({}, bytes);
  return clear_winner(forecasts(bytes), default_forecast).value_or(default_forecast);
}

}  // namespace sadvise
