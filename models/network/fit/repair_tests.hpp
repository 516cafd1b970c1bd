#pragma once

#include <span>
#include <vector>

#include "models/network/fit/node_speed_reading.hpp"
#include "models/network/fit/observation.hpp"
#include "models/network/graph/network.hpp"
#include "models/network/graph/parts.hpp"

// Whether a retest shows a part to be as good as its sound partners.

namespace sadvise {

/// Throughput is that of several pairs at once, through a link or a switch.
enum class RepairTestKind { bandwidth, latency, throughput, arithmetic, memory };
constexpr auto names_of(RepairTestKind) {
  return std::array{"bandwidth", "latency", "throughput", "arithmetic", "memory"};
}

/// An inconclusive test is no pass.
enum class RepairOutcome { passed, failed, inconclusive };
constexpr auto names_of(RepairOutcome) { return std::array{"passed", "failed", "inconclusive"}; }

struct RepairTest {
  RepairTestKind test = RepairTestKind::bandwidth;
  RepairOutcome outcome = RepairOutcome::inconclusive;
  /// The part's figure and its partners', in `unit`.
  std::optional<double> measured;
  std::optional<double> expected;
  std::string unit;
  /// Its time over theirs, and the value from which on it fails.
  std::optional<double> slowdown;
  double limit = 0;
  /// Why it is inconclusive.
  std::string remark;
};

struct Retest {
  /// All that were tested. What crosses none of them is a control.
  std::vector<Part> parts;
  std::vector<Observation> observations;
  std::vector<NodeSpeedReading> speeds;
};

/// `network` has the figures from before the retest. `has_low_rate` says that those show the part to be slow.
std::vector<RepairTest> judge_repair(const Network& network, const Retest& retest, const Part& part,
                                     bool has_low_rate);

}  // namespace sadvise
