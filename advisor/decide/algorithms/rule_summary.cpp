#include "advisor/decide/algorithms/rule_summary.hpp"

#include <fmt/format.h>

namespace sadvise {
namespace {

std::string size_text(std::uint64_t bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && bytes % 1024 == 0 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fmt::format("{} {}", bytes, units[unit]);
}

}  // namespace

std::string summary_of_rules(std::span<const Rule> rules) {
  std::vector<std::string> parts;
  for (const Rule& rule : rules) {
    if (rule.algorithm == default_algorithm && parts.empty()) continue;
    std::string part = rule.algorithm;
    if (rule.segment_bytes > 0) part += fmt::format(" in {} segments", size_text(rule.segment_bytes));
    // An upper limit that belongs to its range makes the next one start a byte later.
    if (rule.min_bytes % 1024 == 1 && rule.min_bytes > 1) {
      part += " above " + size_text(rule.min_bytes - 1);
    } else if (rule.min_bytes > 0) {
      part += " from " + size_text(rule.min_bytes);
    }
    parts.push_back(part);
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace sadvise
