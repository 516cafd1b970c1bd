#include "advisor/mpi/call_table_file.hpp"

#include <fmt/core.h>

namespace sadvise {

std::string candidate_name(const CallCandidate& candidate) {
  return fmt::format("{}{}", name_of(candidate.method), candidate.by_node ? by_node_suffix : "");
}

std::string call_table_file(std::span<const CallTable> tables) {
  std::string text = call_table_heading;
  for (const CallTable& table : tables) {
    text += fmt::format("library {}\n", table.library);
    for (const CallRule& rule : table.rules) {
      text += fmt::format("{} {}", name_of(rule.collective), name_of(rule.operands));
      for (const Bounds& bounds : {rule.nodes, rule.ranks_per_node, rule.bytes})
        text += fmt::format(" {}-{}", bounds.min, bounds.max);
      text += fmt::format(" {}", name_of(rule.use));
      for (const CallCandidate& candidate : std::span(rule.candidates).first(rule.candidate_count))
        text += fmt::format(" {}/{}", candidate_name(candidate), candidate.segment_bytes);
      text += '\n';
    }
  }
  return text;
}

}  // namespace sadvise
