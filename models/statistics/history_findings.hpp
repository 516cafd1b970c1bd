#pragma once

#include <vector>

#include "models/core/finding.hpp"
#include "models/statistics/history.hpp"

namespace sadvise {

/// The confirmed faults of nodes and switches, past and present. A part has a lasting one exactly if its
/// Health is suspect. The findings of one part are at most one for speed and one for failures at any time.
std::vector<Finding> history_findings(const History& history);

}  // namespace sadvise
