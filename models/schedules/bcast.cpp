#include <bit>
#include <cmath>

#include "models/schedules/algorithms.hpp"
#include "models/schedules/round_optimal.hpp"
#include "models/schedules/shapes.hpp"

namespace sadvise::bcast {
namespace {

/// Parents serve all their children at once, and the nearest child has the largest subtree.
Messages eager_binomial_tree(Rank ranks) {
  return shapes::tree_of(ranks, [](Rank rank) { return rank - std::bit_floor(rank); });
}

/// A rank's parent is the rank without its lowest digit in base 4.
Messages four_nomial_tree(Rank ranks) {
  return shapes::tree_of(ranks, [](Rank rank) { return rank & ~(3U << (std::countr_zero(rank) / 2 * 2)); });
}

/// Each rank of the odd half trades with its even neighbour. The root serves one that has none.
Messages swap_halves(Rank ranks) {
  Messages messages;
  for (Rank odd = 1; odd < ranks; odd += 2) {
    messages.push_back({(odd + 1) % ranks, odd});
    if (odd + 1 < ranks) messages.push_back({odd, odd + 1});
  }
  return messages;
}

/// One round in each dimension, from the middle of a long broadcast.
Messages round_optimal_period(Rank ranks) {
  const std::uint32_t dimensions = std::bit_width(ranks) - 1;
  Messages messages;
  for (std::uint32_t round = 0; round < dimensions; ++round) {
    for (Rank rank = 0; rank < ranks; ++rank) {
      const RoundOptimalBroadcast part(ranks, 4 * dimensions, rank);
      if (const auto send = part.round(2 * dimensions + round).send)
        messages.push_back({rank, send->peer, round});
    }
  }
  return messages;
}

Schedule spread_down(Shape tree, const Call& call) {
  return shapes::pipelined(tree, call.bytes, call.segment_bytes);
}

}  // namespace

Schedule linear(const Call& call) { return {{shapes::star, call.bytes}}; }
Schedule chain(const Call& call) { return spread_down(shapes::parallel_chains, call); }
Schedule pipeline(const Call& call) { return spread_down(shapes::chain, call); }
Schedule binary_tree(const Call& call) { return spread_down(shapes::binary_tree, call); }
Schedule binomial(const Call& call) { return spread_down(eager_binomial_tree, call); }
Schedule knomial(const Call& call) { return spread_down(four_nomial_tree, call); }

Schedule split_binary_tree(const Call& call) {
  const double half = call.bytes / 2;
  if (call.elements() < 2 || call.segment_bytes > half) return pipeline(call);
  return shapes::pipelined(shapes::binary_tree, half, call.segment_bytes) + Schedule{{swap_halves, half}};
}

Schedule serial_binomial(const Call& call) { return spread_down(shapes::binomial_tree, call); }

Schedule round_optimal(const Call& call) {
  if (call.ranks < 2) return {};
  const double segments =
      call.segment_bytes > 0 ? std::max(1.0, std::ceil(call.bytes / call.segment_bytes)) : 1;
  const double rounds = segments - 1 + std::bit_width(call.ranks - 1);
  return {{round_optimal_period, call.bytes / segments, rounds / (std::bit_width(call.ranks) - 1)}};
}

// The rest are van de Geijn's broadcast (Barnett et al., SHPCC 1994).
Schedule scatter_bytes_allgather(const Call& call) {
  return {{shapes::binomial_blocks, call.block_bytes()}, {shapes::doubling_blocks, call.block_bytes()}};
}

Schedule scatter_bytes_ring(const Call& call) { return scatter::binomial(call) + allgather::ring(call); }

Schedule scatter_allgather(const Call& call) {
  return call.elements() < call.ranks ? linear(call) : scatter_bytes_allgather(call);
}

Schedule scatter_ring(const Call& call) {
  return call.elements() < call.ranks ? linear(call) : scatter_bytes_ring(call);
}

}  // namespace sadvise::bcast
