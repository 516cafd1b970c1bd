#include <bit>

#include "models/schedules/algorithms.hpp"
#include "models/schedules/shapes.hpp"

namespace sadvise::barrier {
namespace {

// Hensgen, Finkel and Manber, IJPP 1988.
Messages dissemination(Rank ranks) {
  Messages messages;
  for (Rank distance = 1; distance < ranks; distance *= 2) shapes::append_shift(messages, ranks, distance);
  return messages;
}

/// The ranks beyond the largest power of two report to the first ones.
Messages report_in(Rank ranks) {
  Messages messages;
  const Rank corners = std::bit_floor(ranks);
  for (Rank rank = corners; rank < ranks; ++rank) messages.push_back({rank, rank - corners});
  return messages;
}

Messages doubling_among_first(Rank ranks) { return shapes::doubling(std::bit_floor(ranks)); }

Schedule up_then_down(Shape tree) { return {{.shape = tree, .reversed = true}, {tree}}; }

}  // namespace

Schedule linear(const Call&) { return up_then_down(shapes::star); }
Schedule tree(const Call&) { return up_then_down(shapes::binomial_tree); }
Schedule double_ring(const Call&) { return {{shapes::ring, 0, 2, Sequencing::in_turn}}; }
Schedule bruck(const Call&) { return {{dissemination}}; }

Schedule recursive_doubling(const Call&) {
  return {{report_in}, {doubling_among_first}, {.shape = report_in, .reversed = true}};
}

}  // namespace sadvise::barrier
