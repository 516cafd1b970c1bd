#pragma once

#include <cstdint>
#include <vector>

#include "models/schedules/algorithm.hpp"

namespace sadvise {

/// The properties of a collective's call on which the correction depends.
struct CallFeatures {
  /// For the default, the algorithm that the library is believed to pick.
  const Algorithm* algorithm = nullptr;
  std::uint32_t segment_bytes = 0;
  bool is_default = false;
  /// The part of the model's time that does not grow with the size.
  double startup_share = 0;
  /// Set by `locate`. Each is a power of the bytes, the nodes or the tasks a node, such that the smaller of
  /// two values over the larger is their correlation.
  double size = 1;
  double nodes = 1;
  double tasks = 1;

  void locate(double bytes, double node_count, double tasks_per_node);
};

/// The logarithm of measured over modelled time, for one collective: a Gaussian process (Rasmussen and
/// Williams, 2006, algorithm 2.1). One part of it is common to all algorithms, and cancels in a comparison;
/// the other is each algorithm's own. Both fade with the distance in size, nodes and ranks a node.
class Correction {
 public:
  /// `default_spread` is the standard deviation between the log times of the default and of the algorithm
  /// that the library is believed to pick.
  explicit Correction(double default_spread) : default_spread_(default_spread) {}

  /// Takes time in the square of the observations so far.
  void observe(const CallFeatures& features, double residual);
  /// Adds an observation equal to the present mean. The standard errors shrink as they will after a real
  /// timing, which serves for planning timings.
  void observe_expected(const CallFeatures& features);
  /// Computes the weights. Call it after the last `observe` and before any query.
  void solve();

  double mean(const CallFeatures& features) const;
  /// The standard error of `mean`.
  double standard_error(const CallFeatures& features) const;
  /// The standard error of the difference between two means.
  double standard_error_of_difference(const CallFeatures& one, const CallFeatures& other) const;

  /// How many observations are of this algorithm and segment size.
  std::size_t count(const CallFeatures& features) const;

 private:
  double covariance(const CallFeatures& one, const CallFeatures& other) const;
  std::vector<double> covariances(const CallFeatures& features) const;
  /// Solves by the Cholesky factor in place, and returns the squared length.
  double whiten(std::vector<double>& vector) const;

  double default_spread_;
  std::vector<CallFeatures> observed_;
  /// The rows of the lower Cholesky factor of their covariance.
  std::vector<std::vector<double>> factor_;
  std::vector<double> whitened_residuals_;
  std::vector<double> weights_;
  /// The factor on the prior's variances, above 1 if the timings scatter more than the prior expects.
  double variance_inflation_ = 1;
};

}  // namespace sadvise
