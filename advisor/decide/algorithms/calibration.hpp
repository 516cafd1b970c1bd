#pragma once

#include <map>
#include <span>
#include <utility>
#include <vector>

#include "advisor/decide/algorithms/correction.hpp"
#include "models/network/graph/network.hpp"
#include "models/schedules/pricer.hpp"
#include "models/schedules/timing.hpp"

namespace sadvise {

/// By how much the model's startup and transfer times must be multiplied.
struct Scales {
  double startup = 1;
  double transfer = 1;

  double seconds(const Price& price) const {
    return startup * price.startup.value + transfer * price.transfer.value;
  }
  double startup_share(const Price& price) const { return startup * price.startup.value / seconds(price); }
};

/// What timings say about the model's errors. Each algorithm gets scales of its own, as Nuriyev and
/// Lastovetsky propose (arXiv 2004.11062), drawn toward those of its collective and its library where timings
/// are few. What the scales leave unexplained goes into a Correction.
///
/// Build it again when the network's figures or the timings change. It keeps no reference to either, never
/// changes, and may be shared between threads.
class Calibration {
 public:
  /// Without timings: the uncalibrated model.
  Calibration() = default;

  /// `timings` are oldest first. One that does not name its nodes, or names one that is gone, is taken to
  /// have run on the cluster's first nodes that are not suspect. One that cannot be priced there is left out.
  Calibration(const Network& network, std::span<const Timing> timings);

  /// How many of the timings were used.
  std::size_t size() const { return size_; }

  Scales scales(const LibraryName& library, const Algorithm& algorithm) const;

  /// From the timings nearest to a step of this shape.
  Correction correction(const LibraryName& library, Collective collective, Rank nodes,
                        Rank tasks_per_node) const;

 private:
  struct Residual {
    CallFeatures features;
    double logarithm = 0;
  };

  /// Of one collective of one library.
  struct Evidence {
    Scales scales;
    std::map<const Algorithm*, Scales> scales_of;
    std::vector<Residual> residuals;
    double default_spread = 0;
  };

  std::size_t size_ = 0;
  std::map<LibraryName, Scales> scales_of_library_;
  std::map<std::pair<LibraryName, Collective>, Evidence> evidence_;
};

}  // namespace sadvise
