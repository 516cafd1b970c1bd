#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "models/schedules/collective.hpp"

namespace sadvise {

/// Pricing more would take seconds and hundreds of megabytes.
inline constexpr std::uint32_t max_collective_ranks = 1U << 18U;

/// The measured time of one call of a collective.
struct Timing {
  LibraryName library;
  Collective collective = Collective::bcast;
  /// The library's name for it, or "default".
  std::string algorithm;
  std::uint32_t nodes = 0;
  std::uint32_t tasks_per_node = 1;
  /// The largest buffer that a rank holds.
  std::uint64_t bytes = 0;
  double seconds = 0;
  /// 0 is unsegmented.
  std::uint32_t segment_bytes = 0;
  /// The nodes that it ran on, in rank order. Empty if they are not known.
  std::vector<std::string> node_names;
  /// The standard error of `seconds`, from the scatter of the calls that were timed. 0 if it is not known.
  double uncertainty_seconds = 0;
  /// Taken by the preload in a user's job, beside whatever else that job and its nodes were doing.
  bool is_from_job = false;

  bool operator==(const Timing&) const = default;
};

}  // namespace sadvise
