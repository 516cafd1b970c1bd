#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "models/schedules/algorithm.hpp"

namespace sadvise {

/// The properties of a collective's call on which the correction depends.
struct CallFeatures {
  /// For the default, the algorithm that the library is believed to pick. For one of the preload's, its
  /// namesake.
  const Algorithm* algorithm = nullptr;
  std::uint32_t segment_bytes = 0;
  bool is_default = false;
  bool is_preloaded = false;
  /// The algorithm runs among one leader for each node.
  bool is_layered = false;
  /// Timings that one job took of one call have the same number, above 0. They share its waits for late
  /// ranks.
  std::uint32_t job_call = 0;
  /// The part of the model's time that does not grow with the size.
  double startup_share = 0;
  /// Of an observation: the logarithm of the time that was measured.
  double log_seconds = 0;
  /// Set by `locate`. Each is a power of the bytes, the nodes or the tasks a node, such that the smaller of
  /// two values over the larger is their correlation.
  double size = 1;
  bool is_beyond_caches = false;
  double nodes = 1;
  double tasks = 1;

  void locate(double bytes, double node_count, double tasks_per_node);
  bool has_algorithm_of(const CallFeatures& other) const {
    return algorithm == other.algorithm && is_layered == other.is_layered;
  }
};

/// The least standard error of a timing's logarithm, for what differs from one run to the next and does not
/// show in the scatter of one run's calls. Chosen by judgement.
inline constexpr double min_timing_noise = 0.03;

/// Which forms of an algorithm have been timed.
struct TimedForms {
  /// Of this very form, at any size.
  std::size_t count = 0;
  /// At a size within a factor of eight, which is the step between a probe's sizes.
  bool is_near = false;
  /// The standard error that its timing nearest in size has beyond `min_timing_noise`.
  double scatter = 0;
  /// The segment sizes of the algorithm's forms that were asked for and timed at such a size.
  std::vector<std::uint32_t> near_segments;
};

/// The logarithm of measured over modelled time, for one collective: a Gaussian process (Rasmussen and
/// Williams, 2006, algorithm 2.1). One part of it is common to all algorithms, and cancels in a comparison;
/// the other is each algorithm's own. Both fade with the distance in size, nodes and ranks a node.
class Correction {
 public:
  /// A call with the part of its uncertainty that the observations explain.
  struct Point {
    CallFeatures features;
    std::vector<double> explained;
  };

  /// `default_spread` is the standard deviation between the log times of the default and of the algorithm
  /// that the library is believed to pick.
  explicit Correction(double default_spread) : default_spread_(default_spread) {}

  /// `noise` is the standard error of `residual`. Takes time in the square of the observations so far.
  void observe(const CallFeatures& features, double residual, double noise);
  /// Adds an observation equal to the present mean. The standard errors shrink as they will after a real
  /// timing, which serves for planning timings.
  void observe_expected(const CallFeatures& features, double noise);
  /// Computes the weights. Call it after the last `observe` and before any query.
  void solve();

  bool empty() const { return observed_.empty(); }
  double mean(const CallFeatures& features) const;
  /// The logarithm of the call's time on the straight line, in logarithms, between this form's timings at the
  /// next smaller and the next larger size on as many nodes and ranks. It owes nothing to the model.
  std::optional<double> interpolated(const CallFeatures& features) const;
  TimedForms timed_forms(const CallFeatures& features) const;

  /// Takes time in the square of the observations.
  Point point(const CallFeatures& features) const;
  /// The standard error of `mean`.
  double standard_error(const Point& point) const;
  /// The standard error of the difference between two means.
  double standard_error_of_difference(const Point& one, const Point& other) const;

 private:
  double covariance(const CallFeatures& one, const CallFeatures& other) const;
  /// The factor on the prior's variances, above 1 if an algorithm's timings scatter more than the prior
  /// expects.
  double variance_inflation(const CallFeatures& features) const;

  double default_spread_;
  std::vector<CallFeatures> observed_;
  std::vector<double> noises_;
  /// The rows of the lower Cholesky factor of their covariance.
  std::vector<std::vector<double>> factor_;
  std::vector<double> whitened_residuals_;
  std::vector<double> weights_;
  /// How many of the observations are real, and their variance inflation together.
  std::size_t timings_ = 0;
  double overall_inflation_ = 1;
};

}  // namespace sadvise
