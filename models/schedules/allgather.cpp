#include <algorithm>
#include <bit>

#include "models/schedules/algorithms.hpp"
#include "models/schedules/shapes.hpp"

namespace sadvise::allgather {
namespace {

// Bruck et al., IEEE TPDS 1997.
Messages bruck_gathering_shifts(Rank ranks) {
  Messages messages;
  for (Rank distance = 1; distance < ranks; distance *= 2)
    shapes::append_shift(messages, ranks, ranks - distance, std::min(distance, ranks - distance));
  return messages;
}

// Distances halve while the data doubles, and each block is a send of its own (Loch and Koslovski, 2021).
Messages sparbit_shifts(Rank ranks) {
  Messages messages;
  for (Rank distance = std::bit_ceil(ranks) / 2; distance > 0; distance /= 2) {
    const Rank blocks = (ranks + distance - 1) / (2 * distance);
    shapes::append_shift(messages, ranks, distance, blocks, blocks);
  }
  return messages;
}

/// Exchanges between the ranks `First` and `First` + 1, the next two, and so on round the ring.
template <Rank First>
Messages neighbor_pairs(Rank ranks) {
  Messages messages;
  for (Rank rank = First; rank < ranks; rank += 2) {
    messages.push_back({rank, (rank + 1) % ranks});
    messages.push_back({(rank + 1) % ranks, rank});
  }
  return messages;
}

}  // namespace

Schedule bruck(const Call& call) { return {{bruck_gathering_shifts, call.block_bytes()}}; }
Schedule sparbit(const Call& call) { return {{sparbit_shifts, call.block_bytes()}}; }
Schedule ring(const Call& call) { return {{shapes::ring, call.block_bytes(), call.ranks - 1.0}}; }

Schedule recursive_doubling(const Call& call) {
  if (!std::has_single_bit(call.ranks)) return bruck(call);
  return {{shapes::doubling_blocks, call.block_bytes()}};
}

// Chen et al., HPC Asia 2005.
Schedule neighbor(const Call& call) {
  if (call.ranks % 2 == 1) return ring(call);
  const Rank later_steps = call.ranks / 2 - 1;
  const Rank even_steps = later_steps / 2;
  return {{neighbor_pairs<0>, call.block_bytes()},
          {neighbor_pairs<1>, 2 * call.block_bytes(), static_cast<double>(later_steps - even_steps)},
          {neighbor_pairs<0>, 2 * call.block_bytes(), static_cast<double>(even_steps)}};
}

}  // namespace sadvise::allgather
