#pragma once

#include <optional>
#include <string>
#include <vector>

#include "advisor/protocol/codec.hpp"
#include "models/schedules/timing.hpp"

namespace sadvise::protocol {

/// Timings of one library on one set of nodes, which is named once for all of them.
struct TimingSet {
  LibraryName library;
  std::vector<std::string> nodes;
  std::vector<Timing> timings;
};

struct PlanTimings {
  static constexpr const char* path = "/v1/timings/plan";
  /// The most useful first, with their predicted times.
  using Reply = TimingSet;

  /// A hostlist. Empty means some of the partition's idle nodes.
  std::string nodelist;
  std::string partition;
  std::uint64_t tasks_per_node = 1;
  std::uint64_t budget_seconds = 60;
  std::optional<LibraryName> library;
};

struct StoreTimings {
  static constexpr const char* path = "/v1/timings/store";
  using Reply = Done;

  TimingSet measured;
};

}  // namespace sadvise::protocol
