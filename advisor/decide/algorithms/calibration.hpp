#pragma once

#include <memory>
#include <span>

#include "models/network/graph/network.hpp"
#include "models/schedules/algorithm.hpp"
#include "models/schedules/pricer.hpp"
#include "models/schedules/timing.hpp"

namespace sadvise {

class Correction;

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

  /// From the timings nearest to a step of this shape. Its work grows with the cube of `max_timings`.
  Correction correction(const LibraryName& library, Collective collective, Rank nodes, Rank tasks_per_node,
                        std::size_t max_timings) const;

 private:
  struct Fit;

  std::size_t size_ = 0;
  /// Null without timings.
  std::shared_ptr<const Fit> fit_;
};

}  // namespace sadvise
