#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "models/core/estimate.hpp"

namespace sadvise {

enum class ExperimentKind {
  /// Nodes i, j: i sends `bytes` to j and waits for an empty reply.
  round_trip,
  /// Nodes i, j, k: i sends `bytes` to both j and k, and waits for both replies.
  one_to_two,
  /// Nodes i1, j1, i2, j2...: every i streams to its j at once, to fill a link that one pair cannot.
  crossing,
  /// Nodes i, j: a transfer from i to j was tried, and failed. It has no size and no time.
  dead_pair
};
constexpr auto names_of(ExperimentKind) {
  return std::array{"round_trip", "one_to_two", "crossing", "dead_pair"};
}

struct Experiment {
  ExperimentKind kind = ExperimentKind::round_trip;
  std::vector<std::string> nodes;

  bool operator==(const Experiment&) const = default;
};

/// A raw timing, taken at the first node. For a crossing it is the time in which all pairs together move
/// `bytes`. A round trip that was timed only empty tells a latency, and one timed only loaded tells a rate.
struct Observation {
  Experiment experiment;
  std::uint64_t bytes = 0;
  Estimate seconds;
};

/// Observations that were made together, and so describe one state of the network.
struct Survey {
  Source source = Source::probed;
  UnixTime taken_at = 0;
  std::vector<Observation> observations;
  /// What it is the first to find slow is no fault until another survey agrees.
  bool needs_confirmation = false;
};

}  // namespace sadvise
