#include <bit>

#include "models/schedules/algorithms.hpp"
#include "models/schedules/shapes.hpp"

namespace sadvise::reduce {
namespace {

/// The ranks from `first` to `root`: the lower half hangs on the root as one subtree, the rest as another.
void append_in_order_tree(Messages& messages, Rank first, Rank root, std::uint32_t round) {
  if (first == root) return;
  const Rank middle = first + (root - first + 1) / 2;
  messages.push_back({root, middle - 1, round});
  append_in_order_tree(messages, first, middle - 1, round + 1);
  if (middle == root) return;
  messages.push_back({root, root - 1, round});
  append_in_order_tree(messages, middle, root - 1, round + 1);
}

Messages in_order_tree(Rank ranks) {
  Messages messages;
  append_in_order_tree(messages, 0, ranks - 1, 0);
  return messages;
}

Messages last_to_first(Rank ranks) { return {{ranks - 1, 0}}; }

/// The ranks of a pair trade halves of their vectors.
Messages swap_in_pairs(Rank ranks) {
  Messages messages;
  for (const Message& message : shapes::fold_pairs(ranks)) {
    messages.push_back(message);
    messages.push_back({message.to, message.from});
  }
  return messages;
}

/// Retraces the halving toward rank 0, with sizes as parts of the vector.
Messages collect_parts(Rank ranks) {
  const shapes::Hypercube cube(ranks, shapes::StandIn::even);
  Messages messages;
  for (Rank distance = cube.corners / 2, round = 0; distance > 0; distance /= 2, ++round) {
    for (Rank corner = 0; corner < distance; ++corner)
      messages.push_back({cube.rank_of(corner + distance), cube.rank_of(corner), round, 1, 0.5 / distance});
  }
  return messages;
}

Schedule combined_up(Shape tree, const Call& call) {
  return shapes::as_reduction(shapes::pipelined(tree, call.bytes, call.segment_bytes));
}

}  // namespace

Schedule linear(const Call& call) {
  return shapes::as_reduction(scatter::linear({call.ranks, call.bytes * call.ranks}));
}

Schedule chain(const Call& call) { return combined_up(shapes::parallel_chains, call); }
Schedule pipeline(const Call& call) { return combined_up(shapes::chain, call); }
Schedule binary(const Call& call) { return combined_up(shapes::binary_tree, call); }
Schedule binomial(const Call& call) { return combined_up(shapes::binomial_tree, call); }

Schedule in_order_binary(const Call& call) {
  return combined_up(in_order_tree, call) + Schedule{{last_to_first, call.bytes}};
}

Schedule scattered_by_halving(const Call& call) {
  return {{.shape = swap_in_pairs, .bytes = call.bytes / 2, .combines = true},
          {.shape = shapes::fold_pairs, .bytes = call.bytes / 2, .reversed = true},
          {.shape = shapes::halving_among_even, .bytes = call.bytes, .combines = true}};
}

// Rabenseifner, ICCS 2004.
Schedule rabenseifner(const Call& call) {
  if (call.elements() < std::bit_floor(call.ranks)) return linear(call);
  return scattered_by_halving(call) + Schedule{{collect_parts, call.bytes}};
}

Schedule reduce_scatter_gather(const Call& call) {
  if (call.elements() < std::bit_floor(call.ranks)) return binomial(call);
  return {{.shape = shapes::fold_pairs, .bytes = call.bytes, .reversed = true, .combines = true},
          {.shape = shapes::halving_among_even, .bytes = call.bytes, .combines = true},
          {collect_parts, call.bytes}};
}

}  // namespace sadvise::reduce
