#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/core/finding.hpp"

namespace sadvise {

/// All the findings on one part that overlap in time. The base is the most telling of them, widened to their
/// whole period and their joint probability.
struct HardwareFault : Finding {
  /// The evidence of each, the most telling first.
  std::vector<std::string> all_evidence;

  bool lasts() const { return !cleared_at; }
  /// It slows only what crosses the network.
  bool is_in_network() const { return symptom == Symptom::bandwidth || symptom == Symptom::latency; }
};

/// Those that last come first, the worst at the top. A part has at most one of those.
std::vector<HardwareFault> merge_findings(std::vector<Finding> findings);

/// Null if that node has none that lasts.
const HardwareFault* find_lasting_fault(const std::vector<HardwareFault>& faults, const std::string& node);

}  // namespace sadvise
