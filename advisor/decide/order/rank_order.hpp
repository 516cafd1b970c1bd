#pragma once

#include <optional>

#include "advisor/mpi/libraries.hpp"
#include "models/core/advise_options.hpp"
#include "models/core/reason.hpp"
#include "models/schedules/collective.hpp"
#include "models/schedules/evaluator.hpp"

namespace sadvise {

class Calibration;
struct Profile;

struct OrderQuery {
  /// As Slurm would lay the step out.
  Placement placement;
  Traffic traffic;
  Level level = Level::exact;
  /// Must outlive the call.
  BackgroundLoad background;
  /// It picks the algorithms of a profile's collectives.
  LibraryName library = default_library;
  /// Set for a step that will get hints: each order is then priced with the algorithm that would be hinted
  /// for it, and not with the library's own.
  const Calibration* calibration = nullptr;
  /// What the workload's last run sent, in place of `traffic`.
  const Profile* profile = nullptr;
  /// Where `traffic` is only assumed: the patterns that the program may use. An order must slow none of them.
  std::vector<Pattern> possible_patterns;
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
