#include "advisor/decide/algorithms/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "models/schedules/algorithms.hpp"
#include "models/schedules/regimes.hpp"
#include "models/schedules/shapes.hpp"

namespace sadvise {
namespace {

/// 8 and 32 KiB stay below the usual eager limits of InfiniBand and TCP.
constexpr std::array<std::uint32_t, 5> segment_sizes{0, 8U << 10U, 32U << 10U, 128U << 10U, 1U << 20U};

/// A char and a double complex.
constexpr std::array<double, 2> element_sizes{1, 16};

// The constants below were chosen by judgement. `./run bench leonardo_timings` and `./run bench
// collective_choice` check the choices that follow from them.

/// A gain under about 5%, however certain, is not worth leaving the library's best-tested algorithm for.
constexpr double min_log_gain = 0.05;

/// Beside timings, a choice may risk this loss at one standard error, if it is expected to gain. Without them
/// the error is itself a guess, and no loss is risked.
constexpr double tolerated_log_loss = 0.095;

/// In standard errors of the timings.
constexpr double noise_margin_errors = 2;

/// The default and its mirror send the same messages, so a small difference between them is likely noise.
constexpr double min_mirror_error = 0.09;

/// Two algorithms use mostly the same links, so half of the error from the network's figures is taken to
/// cancel.
constexpr double unshared_network_error_share = 0.5;

/// Where an algorithm has no timing, this share of the predicted log gain is added to the standard error: the
/// largest predicted gains are the least reliable.
constexpr double untimed_gain_error_share = 0.3;

/// For the cases of `is_unpredictable`.
constexpr double congestion_relative_error = 0.5;

/// Each connection takes a library some tens of kilobytes, which a job's memory limit does not allow for.
constexpr std::uint64_t max_new_connections_per_node = 8192;

bool joins_all_pairs(const Schedule& schedule) {
  return std::ranges::any_of(schedule, [](const Phase& phase) { return phase.shape == shapes::all_pairs; });
}

/// Whether no formula predicts the time. A flat gather may overflow the buffers before its root, in LMO's
/// congested regime. Neighbours that exchange large messages may take turns, if one's go-ahead queues behind
/// its own data.
bool is_unpredictable(const Algorithm& algorithm, double block_bytes) {
  return (algorithm.schedule == gather::linear && regimes::is_congested(block_bytes)) ||
         (algorithm.schedule == allgather::neighbor && 2 * block_bytes > regimes::serial_above_bytes);
}

bool send_alike(const CallFeatures& one, const CallFeatures& other) {
  const bool share_schedule =
      one.algorithm->schedule != nullptr && one.algorithm->schedule == other.algorithm->schedule;
  return (share_schedule || one.algorithm == other.algorithm) && one.is_layered == other.is_layered &&
         one.segment_bytes == other.segment_bytes;
}

}  // namespace

bool Prospect::is_clear() const {
  return !is_default_guessed && gain > min_log_gain + noise_margin &&
         (is_measured ? gain - standard_error > -tolerated_log_loss : gain > standard_error);
}

double Prospect::cautious_gain() const { return gain - standard_error / 2; }

std::vector<AlgorithmOption> hint_options(const MpiLibrary& library, Collective collective, Level level,
                                          const CallPricer& pricer) {
  std::vector<AlgorithmOption> options;
  if (library.ignores_hints(collective, pricer.ranks(), pricer.nodes())) return options;
  for (const Algorithm& algorithm : library.algorithms()) {
    for (const std::uint32_t segment_bytes : segment_sizes) {
      if (algorithm.collective == collective && library.may_hint(algorithm, segment_bytes, level))
        options.push_back({&algorithm, segment_bytes});
    }
  }
  return options;
}

std::vector<AlgorithmOption> preload_options(Collective collective, const CallPricer& pricer) {
  std::vector<AlgorithmOption> options;
  // Inside one node, the library's shared memory beats any schedule of messages.
  if (pricer.nodes() < 2) return options;
  for (const PreloadAlgorithm& algorithm : preload_algorithms()) {
    const bool is_round_optimal = algorithm.method == Method::round_optimal;
    const bool suits_step =
        algorithm.by_node ? is_round_optimal || pricer.ranks() > pricer.nodes() : pricer.prices_all_ranks();
    if (algorithm.collective != collective || !suits_step) continue;
    for (const std::uint32_t segment_bytes : segment_sizes) {
      if (segment_bytes == 0 ? !is_round_optimal : algorithm.segments)
        options.push_back({&algorithm, segment_bytes, &algorithm});
    }
  }
  return options;
}

AlgorithmComparison::AlgorithmComparison(CallPricer& pricer, const Calibration& calibration,
                                         const MpiLibrary& library, Collective collective,
                                         std::vector<AlgorithmOption> options, std::size_t max_timings)
    : pricer_(pricer),
      calibration_(calibration),
      library_(library),
      collective_(collective),
      correction_(calibration.correction(library.name(), collective, pricer.nodes(), pricer.tasks_per_node(),
                                         max_timings)),
      options_(std::move(options)) {}

AlgorithmComparison AlgorithmComparison::without_timings() const {
  static const Calibration none;
  return {pricer_, none, library_, collective_, options_};
}

bool AlgorithmComparison::needs_too_many_connections(const AlgorithmOption& option,
                                                     std::uint64_t bytes) const {
  const bool may_join_all = collective_ == Collective::alltoall || collective_ == Collective::reduce_scatter;
  if (!may_join_all ||
      std::uint64_t{pricer_.ranks()} * pricer_.tasks_per_node() <= max_new_connections_per_node)
    return false;
  const Call call{pricer_.ranks(), static_cast<double>(bytes)};
  return joins_all_pairs(option.algorithm->schedule(call)) &&
         !(library_.is_default_known() &&
           joins_all_pairs(library_.run_of(collective_, nullptr, call, pricer_.nodes()).schedule));
}

bool AlgorithmComparison::applies(const AlgorithmOption& option, std::uint64_t bytes) const {
  if (needs_too_many_connections(option, bytes)) return false;
  std::uint64_t cut_bytes = bytes;
  // A segmented ring cuts each rank's block.
  if (option.algorithm->schedule == allreduce::segmented_ring || collective_ == Collective::allgather)
    cut_bytes /= option.preloaded != nullptr && option.preloaded->by_node ? pricer_.nodes() : pricer_.ranks();
  return option.segment_bytes <= cut_bytes / 2 &&
         (option.preloaded != nullptr ? option.preloaded->bytes.contains(bytes) : bytes < max_advised_bytes);
}

Forecast AlgorithmComparison::modelled_forecast(const AlgorithmOption& option, std::uint64_t bytes) {
  auto [features, price] = pricer_.model(library_, collective_, option, bytes);
  // With fewer elements than ranks a library's algorithm may fall back to another. A hint cannot see the
  // datatype, so it is priced for the one that suits it least.
  if (!option.is_default() && option.preloaded == nullptr && !has_blocks(collective_) &&
      bytes < element_sizes.back() * pricer_.ranks()) {
    for (const double element_bytes : element_sizes) {
      const Price other = pricer_.model(library_, collective_, option, bytes, element_bytes).price;
      if (other.total().value > price.total().value) price = other;
    }
  }
  const Scales scales = calibration_.scales(library_.name(), *features.algorithm);
  features.startup_share = scales.startup_share(price);

  double standard_error = price.total().uncertainty / price.total().value;
  if (is_unpredictable(*features.algorithm, static_cast<double>(bytes) / pricer_.ranks()))
    standard_error = std::hypot(standard_error, congestion_relative_error);
  const TimedForms timed = correction_.timed_forms(features);
  const double seconds = scales.seconds(price) * std::exp(correction_.mean(features));
  return {option, seconds, seconds, features, timed, timed.count == 0 ? standard_error : 0};
}

const AlgorithmComparison::Default& AlgorithmComparison::default_at(std::uint64_t bytes) {
  if (!last_default_ || last_default_->bytes != bytes) {
    const Forecast modelled = modelled_forecast({}, bytes);
    last_default_ = Default{bytes, modelled, correction_.interpolated(modelled.features)};
  }
  return *last_default_;
}

// Between two timed sizes the model knows where startup gives way to transfer, but a library's changes of
// protocol often move that point. So an option's ratio to the default is taken half from the model, and half
// from the straight lines between the timings.
Forecast AlgorithmComparison::hopeful_forecast(const AlgorithmOption& option, std::uint64_t bytes) {
  const Default& base = default_at(bytes);
  if (option.is_default()) return base.forecast;
  Forecast result = modelled_forecast(option, bytes);
  if (const auto line = base.line ? correction_.interpolated(result.features) : std::nullopt) {
    result.line_shift = (*line - *base.line - std::log(result.seconds / base.forecast.seconds)) / 2;
    result.hoped_seconds = result.seconds *= std::exp(result.line_shift);
  }
  return result;
}

Forecast AlgorithmComparison::forecast(const AlgorithmOption& option, std::uint64_t bytes) {
  Forecast result = hopeful_forecast(option, bytes);
  const std::vector<std::uint32_t>& timed = result.timed.near_segments;
  if (option.segment_bytes == 0 || timed.empty() || std::ranges::count(timed, option.segment_bytes) > 0)
    return result;
  double best_timed = std::numeric_limits<double>::infinity();
  for (const std::uint32_t segment_bytes : timed) {
    best_timed = std::min(
        best_timed, hopeful_forecast({option.algorithm, segment_bytes, option.preloaded}, bytes).seconds);
  }
  result.seconds = std::max(result.seconds, best_timed);
  return result;
}

std::vector<Forecast> AlgorithmComparison::forecasts(std::uint64_t bytes) {
  std::vector<Forecast> all;
  for (const AlgorithmOption& option : options_) {
    if (applies(option, bytes)) all.push_back(forecast(option, bytes));
  }
  std::ranges::stable_sort(all, {}, &Forecast::seconds);
  return all;
}

Estimate AlgorithmComparison::estimate(const Forecast& forecast) const {
  const double error = correction_.standard_error(correction_.point(forecast.features));
  return {forecast.seconds, forecast.seconds * std::hypot(error, forecast.network_relative_error)};
}

bool AlgorithmComparison::is_guess(const Forecast& forecast) const {
  if (!forecast.option.is_default()) return false;
  if (!forecast.features.is_layered && !pricer_.prices_all_ranks()) return true;
  return !library_.is_default_known() && !forecast.timed.is_near;
}

std::vector<Prospect> AlgorithmComparison::prospects(std::span<const Forecast> forecasts,
                                                     const Forecast& base) const {
  std::vector<Prospect> all;
  if (forecasts.empty()) return all;
  const Correction::Point base_point = correction_.point(base.features);
  for (const Forecast& each : forecasts) {
    const double gain = std::log(base.seconds / each.seconds);
    const bool are_timed = each.timed.count > 0 && base.timed.count > 0;
    const bool are_alike = send_alike(each.features, base.features);
    double error = std::hypot(
        correction_.standard_error_of_difference(correction_.point(each.features), base_point),
        unshared_network_error_share * std::hypot(each.network_relative_error, base.network_relative_error),
        are_timed ? each.line_shift - base.line_shift : untimed_gain_error_share * gain);
    if (are_alike) error = are_timed ? std::max(error, min_mirror_error) : min_mirror_error;
    all.push_back({each, gain, std::log(base.seconds / each.hoped_seconds), error,
                   each.timed.is_near && base.timed.is_near && !are_alike, is_guess(base),
                   noise_margin_errors * std::hypot(each.timed.scatter, base.timed.scatter)});
  }
  return all;
}

std::optional<Forecast> AlgorithmComparison::clear_winner(std::span<const Forecast> forecasts,
                                                          const Forecast& default_forecast) const {
  std::vector<Prospect> clear = prospects(forecasts, default_forecast);
  std::erase_if(clear, [](const Prospect& each) { return !each.is_clear(); });
  if (clear.empty()) return std::nullopt;
  return std::ranges::max(clear, {}, &Prospect::cautious_gain).forecast;
}

}  // namespace sadvise
