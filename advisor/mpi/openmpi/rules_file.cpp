#include <fmt/core.h>

#include "advisor/mpi/openmpi/parts.hpp"
#include "models/schedules/shapes.hpp"

namespace sadvise::openmpi {
namespace {

/// COLLTYPE in ompi/mca/coll/base/coll_base_functions.h, in the order of `Collective`.
int number_of(Collective collective) {
  return std::array{7, 11, 2, 0, 3, 12, 9, 15, 6}.at(static_cast<std::size_t>(collective));
}

std::string line_of(const MpiLibrary& library, Collective collective, const Rule& rule) {
  const int number =
      rule.algorithm == default_algorithm ? 0 : library.parse_algorithm(collective, rule.algorithm).number;
  const Rank fanout = rule.algorithm == "chain" ? shapes::chain_fanout : 0;
  return fmt::format("    {} {} {} {}  # {}\n", rule.min_bytes, number, fanout, rule.segment_bytes,
                     rule.algorithm);
}

}  // namespace

// A communicator takes the last block that is not larger than it, or else the first one. So the step's block
// stands between two that ask for the default.
std::string rules_file(const MpiLibrary& library, std::span<const Hint> hints, Rank ranks) {
  std::string text = fmt::format(
      "# Written by sadvise. A rule is: smallest size in bytes, algorithm, fan-out, segment size.\n"
      "{}  # collectives\n",
      hints.size());
  for (const Hint& hint : hints) {
    const std::string left_alone = line_of(library, hint.collective, {0, std::string(default_algorithm)});
    text += fmt::format("{} 3  # {}\n  1 1  # ranks, rules\n{}", number_of(hint.collective),
                        name_of(hint.collective), left_alone);
    text += fmt::format("  {} {}\n", ranks, hint.rules.size());
    for (const Rule& rule : hint.rules) text += line_of(library, hint.collective, rule);
    text += fmt::format("  {} 1\n{}", ranks + 1, left_alone);
  }
  return text;
}

}  // namespace sadvise::openmpi
