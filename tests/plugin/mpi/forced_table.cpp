// Prints a table that forces the preload's schedules, for tests.
//
// usage: forced_table LIBRARY sizes       every candidate, each at sizes of its own, as every_choice reads
// them
//        forced_table LIBRARY large       the same, at sizes that are voted on and that are cut into parts
//        forced_table LIBRARY ROUND       each collective's candidate of that number, at all sizes
//        forced_table rounds              how many rounds it takes to force them all

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <vector>

#include "advisor/mpi/call_table_file.hpp"

namespace sadvise {
namespace {

/// Whole doubles for each of up to 8 ranks.
constexpr std::uint64_t unit_bytes = 6720;
/// It cuts elements in two.
constexpr std::uint32_t odd_segment_bytes = 20001;

std::vector<CallCandidate> candidates_of(Collective collective) {
  std::vector<CallCandidate> candidates;
  for (const OwnSchedule& schedule : own_schedules) {
    if (schedule.collective != collective) continue;
    const std::uint32_t segment_bytes = schedule.segments ? odd_segment_bytes : 0;
    candidates.push_back({schedule.method, false, segment_bytes});
    if (schedule.runs_by_node) candidates.push_back({schedule.method, true, 0});
  }
  return candidates;
}

void force(CallTable& table, Collective collective, const CallCandidate& candidate, Bounds bytes) {
  const bool reduces = collective == Collective::reduce || collective == Collective::allreduce ||
                       collective == Collective::reduce_scatter;
  for (const Operands operands : {Operands::data, Operands::integers, Operands::floats}) {
    if (reduces != (operands == Operands::data))
      table.rules.push_back({collective, operands, {}, {}, bytes, RuleUse::always, 1, {candidate}});
  }
}

void add_rules(CallTable& table, Collective collective, const std::string& kind) {
  const std::vector<CallCandidate> candidates = candidates_of(collective);
  if (candidates.empty()) return;
  if (kind != "sizes" && kind != "large")
    return force(table, collective, candidates[std::stoul(kind) % candidates.size()], {});
  for (std::uint64_t index = 0; index < candidates.size(); ++index) {
    const bool is_staged = find_own_schedule(collective, candidates[index].method)->max_bytes != UINT64_MAX;
    std::vector<std::uint64_t> sizes{unit_bytes * (index + 8)};
    // Fewer elements than ranks.
    if (!has_blocks(collective)) sizes.push_back(8 * (index + 1));
    if (kind == "large") sizes = {unit_bytes * (index + (is_staged ? 400 : 700))};
    for (const std::uint64_t bytes : sizes) force(table, collective, candidates[index], {bytes, bytes});
  }
}

}  // namespace
}  // namespace sadvise

int main(int argc, char** argv) {
  using namespace sadvise;
  if (argc != 3) {
    std::size_t rounds = 0;
    for (const Collective collective : all_collectives)
      rounds = std::max(rounds, candidates_of(collective).size());
    fmt::print("{}\n", rounds);
    return 0;
  }
  CallTable table{argv[1]};
  for (const Collective collective : all_collectives) add_rules(table, collective, argv[2]);
  fmt::print("{}", call_table_file({&table, 1}));
}
