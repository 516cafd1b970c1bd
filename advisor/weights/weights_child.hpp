#pragma once

#include <chrono>
#include <set>

#include "advisor/system/child.hpp"
#include "models/core/weight_change.hpp"

namespace sadvise {

/// The daemon's connection to sadvise-weights, which may be hung or waiting for slurmctld. For one thread at
/// a time.
class WeightsChild {
 public:
  WeightsChild(const std::vector<std::string>& command, std::chrono::milliseconds timeout);

  /// Has the lease or the tier replaced by these changes. Returns false if the child is gone for good.
  ///
  /// A refusal is an Error. So is no answer within `timeout`, though the child may still obey. Until that
  /// answer has come, each call fails at once, and only an order to undo is passed on.
  bool order(WeightSet set, const std::vector<WeightChange>& changes);

 private:
  bool send(WeightSet set, const std::vector<WeightChange>& changes);

  Child child_;
  std::chrono::milliseconds timeout_;
  int unanswered_orders_ = 0;
  /// The sets whose last order was to undo them.
  std::set<WeightSet> undone_;
};

}  // namespace sadvise
