#include <algorithm>

#include "models/schedules/algorithms.hpp"
#include "models/schedules/shapes.hpp"

namespace sadvise::alltoall {
namespace {

/// Round k carries the blocks whose distance to go has bit k set (Bruck et al., IEEE TPDS 1997).
Messages bruck_exchanging_shifts(Rank ranks) {
  Messages messages;
  for (Rank distance = 1; distance < ranks; distance *= 2) {
    const Rank whole_periods = ranks / (2 * distance);
    const Rank blocks = whole_periods * distance + std::max(ranks % (2 * distance), distance) - distance;
    shapes::append_shift(messages, ranks, distance, blocks);
  }
  return messages;
}

}  // namespace

Schedule linear(const Call& call) { return {{shapes::all_pairs, call.block_bytes(), 1, Sequencing::stream}}; }
Schedule pairwise(const Call& call) { return {{shapes::all_pairs, call.block_bytes()}}; }
Schedule bruck(const Call& call) { return {{bruck_exchanging_shifts, call.block_bytes()}}; }

}  // namespace sadvise::alltoall
