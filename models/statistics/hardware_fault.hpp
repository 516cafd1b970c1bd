#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "models/core/finding.hpp"
#include "models/network/graph/cluster.hpp"

namespace sadvise {

/// All the findings on one part that overlap in time. The base is the most telling of them, widened to their
/// whole period and their joint probability.
struct HardwareFault : Finding {
  /// The most telling first. Each has its own period, and hurts runs in its own way.
  std::vector<Finding> findings;

  bool lasts() const { return !cleared_at; }
};

/// It slows only what crosses the network.
inline bool is_in_network(const Finding& finding) {
  return finding.symptom == Symptom::bandwidth || finding.symptom == Symptom::latency;
}

inline bool carries_nothing(const Finding& finding) {
  return finding.symptom == Symptom::bandwidth && !finding.slowdown;
}

/// Those that last come first, the worst at the top. A part has at most one of those.
std::vector<HardwareFault> merge_findings(std::vector<Finding> findings);

/// Null if that node has none that lasts.
const HardwareFault* find_lasting_fault(const std::vector<HardwareFault>& faults, const std::string& node);

/// Readies a cluster for placement: each node with a lasting finding becomes suspect at that slowdown, unless
/// worse is known of it.
void mark_faulty_nodes(std::span<const Finding> findings, Cluster& cluster);

}  // namespace sadvise
