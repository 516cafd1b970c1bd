#pragma once

#include "models/core/estimate.hpp"
#include "models/statistics/contrast.hpp"
#include "models/statistics/fault_search.hpp"

namespace sadvise {

/// How closely the runs of one log agree with their references when nothing is wrong. A run's offset has the
/// reference's own spread and a further one, which is drawn from a few sizes. The chance of each size is
/// learned from the log, so that where like runs often disagree, one slow run counts for little.
class Agreement {
 public:
  /// Learns by expectation maximisation from the completed runs that are `sound`.
  Agreement(const std::vector<Contrast>& contrasts, const std::vector<bool>& sound);

  Evidence evidence_of(const Contrast& contrast) const;

  /// The offset from the reference that fits best if the run was slowed with that severity, and the standard
  /// deviation of such offsets.
  Estimate offset_of(const Contrast& contrast, std::size_t severity) const;

 private:
  static constexpr auto further_spreads = std::to_array<float>({0.005, 0.03, 0.08, 0.25, 0.7, 2.5});
  using Chances = std::array<float, further_spreads.size()>;
  /// Chances are learned apart for tight, usual and wide references of each support.
  static constexpr std::size_t classes = 3 * reference_supports;

  static std::size_t class_of(const Reference& reference);
  void refine(const std::vector<const Contrast*>& sample);
  /// By severity: `Likelihood` of the run's deviation and a precision, averaged over the further spreads.
  template <float (*Likelihood)(float, float)>
  Evidence mixture(const Reference& reference) const;

  std::array<Chances, classes> chances_;
  /// One over the standard deviation, by the reference's spread, the further spread, and severity.
  std::array<std::array<Evidence, further_spreads.size()>, reference_spreads.size()> precisions_;
};

}  // namespace sadvise
