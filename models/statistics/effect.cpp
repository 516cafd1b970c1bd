#include "models/statistics/effect.hpp"

#include <algorithm>
#include <numbers>

namespace sadvise {
namespace {

/// In log time. However tight its reference, a run weighs no more than this noise allows, and is not clipped
/// before it is this far out. So a few tight runs cannot outweigh or hide the rest.
constexpr double min_offset_deviation = 0.03;
constexpr double min_clip_distance = 0.3;
/// Log times beyond this are no slowdown of the same work.
constexpr double max_effect = 2 * std::numbers::ln10;

double variance_of(const RunOffset& run) { return run.offset.uncertainty * run.offset.uncertainty; }

/// A run that timed out would have taken at least as long as the completed ones suggest.
void complete_timeouts(std::vector<RunOffset>& runs) {
  double sum = 0;
  double weights = 0;
  for (const RunOffset& run : runs) {
    if (run.is_cut_short) continue;
    sum += run.weight * run.offset.value;
    weights += run.weight;
  }
  for (RunOffset& run : runs) {
    if (run.is_cut_short) run.offset.value = std::max(run.offset.value, weights > 0 ? sum / weights : 0);
  }
}

}  // namespace

Interval Effect::slowdown() const {
  return Interval::around(mean.value, default_standard_errors * mean.uncertainty).exponential();
}

Interval Effect::spread() const {
  const Interval squared = Interval::around(variance.value, default_standard_errors * variance.uncertainty);
  const auto root = [](double value) { return std::sqrt(std::max(0.0, value)); };
  return {root(squared.value), root(squared.low), root(squared.high)};
}

std::optional<Effect> estimate_effect(std::vector<RunOffset> runs, const Severity& severity) {
  const double further_variance = std::pow(std::max(severity.scale(), min_offset_deviation), 2);
  for (RunOffset& run : runs) {
    const double distance = std::max(min_clip_distance, 3 * std::sqrt(variance_of(run) + further_variance));
    run.offset.value =
        std::clamp(run.offset.value, -distance, std::min(max_effect, severity.size + distance));
  }
  complete_timeouts(runs);

  Effect effect{.runs = runs.size()};
  double information = 0;
  for (const RunOffset& run : runs) {
    const double weight = run.weight / (variance_of(run) + further_variance);
    effect.mean.value += weight * run.offset.value;
    information += weight;
    effect.timeouts += run.is_cut_short ? 1 : 0;
  }
  if (information == 0) return std::nullopt;
  effect.mean.value /= information;

  double scatter = 0;
  double weights = 0;
  double excess = 0;
  double excess_information = 0;
  for (const RunOffset& run : runs) {
    const double variance = variance_of(run) + further_variance;
    const double square = std::pow(run.offset.value - effect.mean.value, 2);
    scatter += run.weight * square / variance;
    weights += run.weight;
    excess += run.weight * (square - variance_of(run)) / (variance * variance);
    excess_information += run.weight / (variance * variance);
  }
  scatter = std::max(1.0, scatter / weights);
  effect.mean.uncertainty = std::sqrt(scatter / information);
  effect.variance = {excess / excess_information, scatter * std::sqrt(2 / excess_information)};
  if (default_standard_errors * effect.mean.uncertainty > std::numbers::ln2) return std::nullopt;
  return effect;
}

}  // namespace sadvise
