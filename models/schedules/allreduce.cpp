#include <bit>
#include <cmath>

#include "models/schedules/algorithms.hpp"
#include "models/schedules/shapes.hpp"

namespace sadvise::allreduce {

Schedule linear(const Call& call) { return reduce::linear(call) + bcast::linear(call); }

Schedule recursive_doubling(const Call& call) {
  return {{.shape = shapes::fold_pairs, .bytes = call.bytes, .combines = true},
          {.shape = shapes::doubling, .bytes = call.bytes, .combines = true},
          {.shape = shapes::fold_pairs, .bytes = call.bytes, .reversed = true}};
}

// Patarasuk and Yuan, JPDC 2009.
Schedule ring(const Call& call) {
  if (call.elements() < call.ranks) return recursive_doubling(call);
  return reduce_scatter::ring(call) + allgather::ring(call);
}

Schedule segmented_ring(const Call& call) {
  if (call.segment_bytes == 0 || call.block_bytes() < call.segment_bytes) return ring(call);
  const double passes = std::ceil(call.block_bytes() / call.segment_bytes - 0.5);
  Schedule reduction = reduce_scatter::ring({call.ranks, call.bytes / passes});
  reduction.front().repeats *= passes;
  return reduction + allgather::ring(call);
}

// The allgather retraces the halving. Exchanges are symmetric, so the order of their rounds does not matter.
Schedule rabenseifner(const Call& call) {
  if (call.elements() < std::bit_floor(call.ranks)) return linear(call);
  return reduce::scattered_by_halving(call) +
         Schedule{{shapes::halving_among_even, call.bytes}, {shapes::fold_pairs, call.bytes}};
}

Schedule reduce_scatter_allgather(const Call& call) {
  if (call.elements() < std::bit_floor(call.ranks)) return recursive_doubling(call);
  return {{.shape = shapes::fold_pairs, .bytes = call.bytes, .combines = true},
          {.shape = shapes::halving_among_odd, .bytes = call.bytes, .combines = true},
          {shapes::halving_among_odd, call.bytes},
          {.shape = shapes::fold_pairs, .bytes = call.bytes, .reversed = true}};
}

}  // namespace sadvise::allreduce
