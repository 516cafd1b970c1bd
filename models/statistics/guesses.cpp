#include "models/statistics/guesses.hpp"

#include <algorithm>
#include <cmath>

namespace sadvise {
namespace {

// The constants below were chosen by judgement. A guess is used only where it has done well, so they need not
// suit every log.

/// The loss is the mean of two, which are a half at these errors in log time. So it tells guesses apart both
/// for steady and for restless work.
constexpr float small_error = 0.03F;
constexpr float large_error = 0.3F;
/// Values within about this of each other in log time are averaged.
constexpr float averaging_distance = 0.15F;
/// The weight of a run over that of the next later one, for work that changes for work that does not, and for
/// the scatter.
constexpr float short_memory = 0.7F;
constexpr float long_memory = 0.95F;
constexpr float scatter_memory = 0.8F;
/// The weight of a run with another time limit or place, over that of one with the same.
constexpr float other_circumstances = 0.1F;
/// The weight of a run on the very same nodes.
constexpr float same_nodes = 2;

using ByPastRun = std::array<float, max_past_runs>;

ByPastRun weights_of(std::span<const PastRun> past, const Circumstances& next, float memory) {
  ByPastRun weights{};
  float recency = 1;
  for (std::size_t index = 0; index < past.size(); ++index, recency *= memory) {
    const Circumstances& then = past[index].circumstances;
    weights[index] = recency * (then.place == next.place ? 1 : other_circumstances) *
                     (then.time_limit_seconds == next.time_limit_seconds ? 1 : other_circumstances) *
                     (then.nodes == next.nodes ? same_nodes : 1);
  }
  return weights;
}

float median_of_last_five(std::span<const PastRun> past) {
  std::array<float, 5> values{};
  values.fill(HUGE_VALF);
  const std::size_t count = std::min(values.size(), past.size());
  for (std::size_t index = 0; index < count; ++index) values[index] = past[index].log_seconds;
  std::ranges::sort(values);
  if (count % 2 == 1) return values[count / 2];
  return std::log((std::exp(values[count / 2 - 1]) + std::exp(values[count / 2])) / 2);
}

/// The past value with the least weighted loss against all of them.
template <class Loss>
float best_value(std::size_t count, const ByPastRun& values, const ByPastRun& weights, Loss loss) {
  ByPastRun losses{};
  for (std::size_t other = 0; other < count; ++other) {
    for (std::size_t index = 0; index < max_past_runs; ++index)
      losses[index] += weights[other] * loss(values[index] - values[other]);
  }
  return values[std::min_element(losses.begin(), losses.begin() + count) - losses.begin()];
}

/// The weighted mean of the values near `center`, which has less noise than any one of them.
float local_mean(float center, const ByPastRun& values, const ByPastRun& weights) {
  float sum = 0;
  float total = 0;
  for (std::size_t index = 0; index < max_past_runs; ++index) {
    const float distance = (values[index] - center) / averaging_distance;
    const float weight = weights[index] / (1 + distance * distance * distance * distance);
    sum += weight * values[index];
    total += weight;
  }
  return sum / total;
}

}  // namespace

float guess_loss(float error) {
  const float size = std::abs(error);
  return (size / (size + small_error) + size / (size + large_error)) / 2;
}

Guesses guess_log_seconds(std::span<const PastRun> past, const Circumstances& next) {
  ByPastRun values{};
  for (std::size_t index = 0; index < past.size(); ++index) values[index] = past[index].log_seconds;
  // Where one name covers several kinds of work, a median may lie between them and be right for none.
  const auto densest = [&](const ByPastRun& weights) {
    const float center =
        best_value(past.size(), values, weights, [](float error) { return guess_loss(error); });
    return local_mean(center, values, weights);
  };
  const ByPastRun recent = weights_of(past, next, short_memory);
  const float recent_median =
      best_value(past.size(), values, recent, [](float error) { return std::abs(error); });
  return {median_of_last_five(past), values[0], recent_median, densest(recent),
          densest(weights_of(past, next, long_memory))};
}

Scatter scatter_about(float guess, std::span<const PastRun> past, const Circumstances& next) {
  const ByPastRun weights = weights_of(past, next, scatter_memory);
  Scatter scatter;
  float total = 0;
  for (std::size_t index = 0; index < past.size(); ++index) {
    const float distance = past[index].log_seconds - guess;
    (distance < 0 ? scatter.below : scatter.above) += weights[index] * std::abs(distance);
    total += weights[index];
  }
  return {scatter.below / total, scatter.above / total};
}

}  // namespace sadvise
