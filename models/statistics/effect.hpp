#pragma once

#include <optional>
#include <vector>

#include "models/core/estimate.hpp"
#include "models/statistics/fault_search.hpp"
#include "models/statistics/interval.hpp"

namespace sadvise {

/// How far one run's log time lies from that of like runs elsewhere.
struct RunOffset {
  Estimate offset;
  double weight = 0;
  /// It timed out, so the offset is a lower bound.
  bool is_cut_short = false;
};

/// What a part adds to the logarithm of a run's time.
struct Effect {
  std::size_t runs = 0;
  std::size_t timeouts = 0;
  Estimate mean;
  Estimate variance;

  Interval slowdown() const;
  Interval spread() const;
};

/// The weighted mean and the excess variance of the offsets, with those clipped that lie far outside what the
/// severity leads one to expect. Nothing if the runs cannot tell the effect to within a factor of two.
std::optional<Effect> estimate_effect(std::vector<RunOffset> runs, const Severity& severity);

}  // namespace sadvise
