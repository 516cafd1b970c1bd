#include "advisor/mpi/broadcast_table_file.hpp"

#include <fmt/core.h>

#include "models/schedules/collective.hpp"

namespace sadvise {

std::string broadcast_table_file(std::span<const BroadcastRule> rules) {
  std::string text = broadcast_table_heading;
  for (const BroadcastRule& rule : rules) {
    text += fmt::format("{} {} {} {} {}\n", rule.min_nodes, rule.min_ranks, rule.min_bytes,
                        rule.segment_bytes == 0 ? default_algorithm : round_optimal_name, rule.segment_bytes);
  }
  return text;
}

}  // namespace sadvise
