#include "advisor/decide/algorithms/correction.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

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
constexpr double timing_noise_variance = squared(0.03);

// The number of doublings over which a correlation falls by a factor of e.
constexpr double size_length_scale = 8;
constexpr double nodes_length_scale = 4;
constexpr double tasks_length_scale = 2;

/// Timings at another node count also come from another allocation and time, which lowers their correlation.
constexpr double other_allocation_correlation = 0.85;
constexpr double other_segment_correlation = 0.6;

/// The weight of the prior, in timings, when the variance inflation is estimated.
constexpr double prior_timings = 10;

double closeness(double one, double other) { return std::min(one, other) / std::max(one, other); }

}  // namespace

void CallFeatures::locate(double bytes, double node_count, double tasks_per_node) {
  size = std::exp(std::log2(std::max(bytes, 1.0)) / size_length_scale);
  nodes = std::exp(std::log2(node_count) / nodes_length_scale);
  tasks = std::exp(std::log2(tasks_per_node) / tasks_length_scale);
}

double Correction::covariance(const CallFeatures& one, const CallFeatures& other) const {
  const double scale =
      one.startup_share * other.startup_share + (1 - one.startup_share) * (1 - other.startup_share);
  const double local = closeness(one.size, other.size);
  double sum = common_scale_variance * scale + common_local_variance * local;
  if (one.algorithm == other.algorithm) {
    sum += (own_scale_variance * scale + own_local_variance * local) *
           (one.segment_bytes == other.segment_bytes ? 1 : other_segment_correlation);
  }
  if (one.is_default && other.is_default) sum += squared(default_spread_) * local;
  if (one.nodes != other.nodes) sum *= other_allocation_correlation * closeness(one.nodes, other.nodes);
  if (one.tasks != other.tasks) sum *= closeness(one.tasks, other.tasks);
  return sum;
}

std::vector<double> Correction::covariances(const CallFeatures& features) const {
  std::vector<double> row;
  row.reserve(observed_.size() + 1);
  for (const CallFeatures& known : observed_) row.push_back(covariance(features, known));
  return row;
}

double Correction::whiten(std::vector<double>& vector) const {
  double length = 0;
  for (std::size_t index = 0; index < vector.size(); ++index) {
    const std::vector<double>& row = factor_[index];
    vector[index] -= std::transform_reduce(row.begin(), row.end() - 1, vector.begin(), 0.0);
    vector[index] /= row.back();
    length += squared(vector[index]);
  }
  return length;
}

void Correction::observe(const CallFeatures& features, double residual) {
  std::vector<double> row = covariances(features);
  const double diagonal = std::sqrt(covariance(features, features) + timing_noise_variance - whiten(row));
  const double expected = std::transform_reduce(row.begin(), row.end(), whitened_residuals_.begin(), 0.0);
  whitened_residuals_.push_back((residual - expected) / diagonal);
  row.push_back(diagonal);
  factor_.push_back(std::move(row));
  observed_.push_back(features);
}

void Correction::observe_expected(const CallFeatures& features) {
  observe(features, mean(features));
  weights_.push_back(0);
}

void Correction::solve() {
  weights_ = whitened_residuals_;
  const double scatter = std::transform_reduce(weights_.begin(), weights_.end(), weights_.begin(), 0.0);
  // Never below 1: timings that agree with the model do not make the untimed cases more certain.
  variance_inflation_ = std::max(1.0, (prior_timings + scatter) / (prior_timings + weights_.size()));
  for (std::size_t index = weights_.size(); index-- > 0;) {
    weights_[index] /= factor_[index].back();
    for (std::size_t earlier = 0; earlier < index; ++earlier)
      weights_[earlier] -= factor_[index][earlier] * weights_[index];
  }
}

double Correction::mean(const CallFeatures& features) const {
  double sum = 0;
  for (std::size_t index = 0; index < observed_.size(); ++index)
    sum += weights_[index] * covariance(features, observed_[index]);
  return sum;
}

double Correction::standard_error(const CallFeatures& features) const {
  std::vector<double> row = covariances(features);
  return std::sqrt(variance_inflation_ * std::max(0.0, covariance(features, features) - whiten(row)));
}

double Correction::standard_error_of_difference(const CallFeatures& one, const CallFeatures& other) const {
  std::vector<double> row = covariances(one);
  for (std::size_t index = 0; index < row.size(); ++index) row[index] -= covariance(other, observed_[index]);
  const double prior = covariance(one, one) + covariance(other, other) - 2 * covariance(one, other);
  return std::sqrt(variance_inflation_ * std::max(0.0, prior - whiten(row)));
}

std::size_t Correction::count(const CallFeatures& features) const {
  return std::ranges::count_if(observed_, [&](const CallFeatures& known) {
    return known.algorithm == features.algorithm && known.segment_bytes == features.segment_bytes;
  });
}

}  // namespace sadvise
