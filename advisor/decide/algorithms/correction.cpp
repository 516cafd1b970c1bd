#include "advisor/decide/algorithms/correction.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace sadvise {
namespace {

constexpr double squared(double value) { return value * value; }

// The prior, as standard deviations of natural logarithms. A `scale` error multiplies the startup or the
// transfer time at every size; a `local` one, such as a change of protocol, holds for nearby sizes. A
// `common` error is shared by all algorithms, and an `own` one belongs to one.
//
// No constant in this file is from a publication. They were chosen by judgement, as the errors to expect of a
// model that knows nothing of a library's protocols. `./run bench leonardo_timings` checks the resulting
// choices against a real machine's timings.
constexpr double common_scale_variance = squared(0.3);
constexpr double common_local_variance = squared(0.2);
constexpr double own_scale_variance = squared(0.15);
constexpr double own_local_variance = squared(0.17);
/// Between a schedule of the preload's and the library's code for the same messages.
constexpr double implementation_variance = squared(0.04);
/// In a job, the wait for late ranks lengthens the default's call and its rivals' alike, and may be a
/// thousand times the call's own time. So only their ratios say much.
constexpr double job_call_variance = squared(3);

// The number of doublings over which a correlation falls by a factor of e.
constexpr double size_length_scale = 8;
constexpr double nodes_length_scale = 4;
constexpr double tasks_length_scale = 2;

/// Timings at another node count also come from another allocation and time, which lowers their correlation.
constexpr double other_allocation_correlation = 0.85;
constexpr double other_segment_correlation = 0.6;

/// From this size a buffer fits no processor's cache, and glibc maps a library's temporary one afresh in each
/// call. Times per byte jump there, so a timing says less about sizes on the other side.
constexpr double min_uncached_bytes = 32U << 20U;
constexpr double other_memory_correlation = 0.5;

/// The weight of the prior, in timings, when a variance inflation is estimated.
constexpr double prior_timings = 10;

/// A factor of eight in size, with room for sizes that were rounded to whole blocks.
const double near_size_closeness = std::exp(-3.5 / size_length_scale);

/// A factor of two.
const double same_size_closeness = std::exp(-1.1 / size_length_scale);

double dot(const std::vector<double>& one, const std::vector<double>& other) {
  return std::transform_reduce(one.begin(), one.end(), other.begin(), 0.0);
}

double closeness(double one, double other) { return std::min(one, other) / std::max(one, other); }

}  // namespace

void CallFeatures::locate(double bytes, double node_count, double tasks_per_node) {
  is_beyond_caches = bytes >= min_uncached_bytes;
  size = std::exp(std::log2(std::max(bytes, 1.0)) / size_length_scale);
  nodes = std::exp(std::log2(node_count) / nodes_length_scale);
  tasks = std::exp(std::log2(tasks_per_node) / tasks_length_scale);
}

double Correction::covariance(const CallFeatures& one, const CallFeatures& other) const {
  const double scale =
      one.startup_share * other.startup_share + (1 - one.startup_share) * (1 - other.startup_share);
  const double local = closeness(one.size, other.size) *
                       (one.is_beyond_caches == other.is_beyond_caches ? 1 : other_memory_correlation);
  double sum = common_scale_variance * scale + common_local_variance * local;
  if (one.has_algorithm_of(other)) {
    sum += (own_scale_variance * scale + own_local_variance * local) *
           (one.segment_bytes == other.segment_bytes ? 1 : other_segment_correlation);
    if (one.is_preloaded && other.is_preloaded) sum += implementation_variance * local;
  }
  if (one.is_default && other.is_default) sum += squared(default_spread_) * local;
  if (one.nodes != other.nodes) sum *= other_allocation_correlation * closeness(one.nodes, other.nodes);
  if (one.tasks != other.tasks) sum *= closeness(one.tasks, other.tasks);
  return one.job_call != 0 && one.job_call == other.job_call ? sum + job_call_variance : sum;
}

Correction::Point Correction::point(const CallFeatures& features) const {
  Point point{features};
  point.explained.reserve(observed_.size() + 1);
  for (std::size_t index = 0; index < observed_.size(); ++index) {
    const std::vector<double>& row = factor_[index];
    point.explained.push_back((covariance(features, observed_[index]) - dot(point.explained, row)) /
                              row.back());
  }
  return point;
}

void Correction::observe(const CallFeatures& features, double residual, double noise) {
  std::vector<double> row = point(features).explained;
  const double diagonal = std::sqrt(covariance(features, features) + squared(noise) - dot(row, row));
  whitened_residuals_.push_back((residual - dot(row, whitened_residuals_)) / diagonal);
  row.push_back(diagonal);
  factor_.push_back(std::move(row));
  observed_.push_back(features);
  noises_.push_back(noise);
}

void Correction::observe_expected(const CallFeatures& features, double noise) {
  observe(features, mean(features), noise);
  weights_.push_back(0);
}

void Correction::solve() {
  weights_ = whitened_residuals_;
  timings_ = observed_.size();
  overall_inflation_ = (prior_timings + dot(weights_, weights_)) / (prior_timings + timings_);
  for (std::size_t index = weights_.size(); index-- > 0;) {
    weights_[index] /= factor_[index].back();
    for (std::size_t earlier = 0; earlier < index; ++earlier)
      weights_[earlier] -= factor_[index][earlier] * weights_[index];
  }
}

double Correction::variance_inflation(const CallFeatures& features) const {
  double scatter = prior_timings * overall_inflation_;
  double count = prior_timings;
  for (std::size_t index = 0; index < timings_; ++index) {
    if (!observed_[index].has_algorithm_of(features)) continue;
    scatter += squared(whitened_residuals_[index]);
    ++count;
  }
  // Never below 1: timings that agree with the model do not make the untimed cases more certain.
  return std::max(1.0, scatter / count);
}

double Correction::mean(const CallFeatures& features) const {
  double sum = 0;
  for (std::size_t index = 0; index < observed_.size(); ++index)
    sum += weights_[index] * covariance(features, observed_[index]);
  return sum;
}

double Correction::standard_error(const Point& point) const {
  const double variance = covariance(point.features, point.features) - dot(point.explained, point.explained);
  return std::sqrt(variance_inflation(point.features) * std::max(0.0, variance));
}

double Correction::standard_error_of_difference(const Point& one, const Point& other) const {
  const auto posterior = [&](const Point& left, const Point& right) {
    return covariance(left.features, right.features) - dot(left.explained, right.explained);
  };
  const double variance = posterior(one, one) + posterior(other, other) - 2 * posterior(one, other);
  const double inflation = (variance_inflation(one.features) + variance_inflation(other.features)) / 2;
  return std::sqrt(inflation * std::max(0.0, variance));
}

std::optional<double> Correction::interpolated(const CallFeatures& features) const {
  const CallFeatures* below = nullptr;
  const CallFeatures* above = nullptr;
  for (const CallFeatures& known : std::span(observed_).first(timings_)) {
    if (!known.has_algorithm_of(features) || known.segment_bytes != features.segment_bytes ||
        known.job_call != 0 || known.nodes != features.nodes || known.tasks != features.tasks)
      continue;
    // Beside a timing the corrected model is better, since it weighs that timing's noise.
    if (closeness(known.size, features.size) > same_size_closeness) return std::nullopt;
    if (known.size < features.size && (below == nullptr || known.size > below->size)) below = &known;
    if (known.size > features.size && (above == nullptr || known.size < above->size)) above = &known;
  }
  if (below == nullptr || above == nullptr) return std::nullopt;
  return std::lerp(below->log_seconds, above->log_seconds,
                   std::log(features.size / below->size) / std::log(above->size / below->size));
}

TimedForms Correction::timed_forms(const CallFeatures& features) const {
  TimedForms timed;
  double nearest = 0;
  for (std::size_t index = 0; index < observed_.size(); ++index) {
    const CallFeatures& known = observed_[index];
    const double size_closeness = closeness(known.size, features.size);
    const bool is_near = size_closeness >= near_size_closeness;
    const bool is_same_form =
        known.has_algorithm_of(features) && known.segment_bytes == features.segment_bytes;
    if (is_same_form) ++timed.count;
    if ((is_same_form || (features.is_default && known.is_default)) && size_closeness > nearest) {
      nearest = size_closeness;
      timed.is_near = is_near;
      timed.scatter = std::sqrt(std::max(0.0, squared(noises_[index]) - squared(min_timing_noise)));
    }
    if (!known.has_algorithm_of(features)) continue;
    if (is_near && !known.is_default && std::ranges::count(timed.near_segments, known.segment_bytes) == 0)
      timed.near_segments.push_back(known.segment_bytes);
  }
  return timed;
}

}  // namespace sadvise
