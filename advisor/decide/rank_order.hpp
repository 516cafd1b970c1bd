#pragma once

#include <functional>
#include <optional>

#include "models/core/reason.hpp"
#include "models/core/wishes.hpp"
#include "models/schedules/evaluator.hpp"

namespace sadvise {

struct OrderQuery {
  /// As Slurm would lay the step out.
  Placement placement;
  Traffic traffic;
  Level level = Level::exact;
  /// Must outlive the call.
  BackgroundLoad background;
  /// The time of the traffic on a placement, for a step that will get hints and so may not run the default
  /// algorithm. Without it, predict_seconds judges.
  std::function<Estimate(const Placement&)> seconds_with_hints;
};

struct RankOrder {
  /// With a clear gain, its code is "reordered".
  Reason reason;
  PricedPlacement baseline;
  /// The best order found, which may be the baseline. Rank 0 is on the same node, each node has as many ranks
  /// as before, and at `exact` the same ranks share a node.
  PricedPlacement advised;
  /// Only then should the order be applied.
  bool clear_gain = false;
};

RankOrder choose_order(const Network& network, const OrderQuery& query);

}  // namespace sadvise
