#pragma once

#include <string>
#include <vector>

#include "models/core/finding.hpp"

namespace sadvise::testing {

using Names = std::vector<std::string>;

/// "node n2 bandwidth", and for a past one its times too: "link leaf1-spine latency 1 to 3".
inline Names described(const std::vector<Finding>& findings) {
  Names lines;
  for (const Finding& each : findings) {
    std::string& line = lines.emplace_back(name_of(each.kind));
    line.append(" ").append(each.name).append(" ").append(name_of(each.symptom));
    if (each.cleared_at) line += " " + std::to_string(each.since) + " to " + std::to_string(*each.cleared_at);
  }
  return lines;
}

}  // namespace sadvise::testing
