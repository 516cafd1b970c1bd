#pragma once

#include "models/schedules/schedule.hpp"

// The shapes that several collectives share. Sizes are 1 unless a comment says otherwise. Trees lead away
// from rank 0, a level a round.

namespace sadvise::shapes {

/// Each rank to the next, around the ring.
Messages ring(Rank ranks);
/// Each rank to every other, one cyclic shift a round. The evaluator sums it per switch, and never calls it.
Messages all_pairs(Rank ranks);
/// Each rank to its six neighbours in the periodic grid `halo_grid`.
Messages halo(Rank ranks);

/// Rank 0 to all others at once.
Messages star(Rank ranks);
/// One chain through all ranks.
Messages chain(Rank ranks);
/// The number of chains that a rule for Open MPI's `chain` asks for, which is also its parameter's default.
inline constexpr Rank chain_fanout = 4;
Messages parallel_chains(Rank ranks);
/// Open MPI's binary tree, in which odd ranks form one half and even ranks the other.
Messages binary_tree(Rank ranks);
/// A binomial tree whose subtrees hold consecutive ranks, and whose parents serve one child a round.
Messages binomial_tree(Rank ranks);
/// The same, with sizes that count the ranks of the receiver's subtree.
Messages binomial_blocks(Rank ranks);

// Exchanges in a hypercube need a power of two of ranks. With r ranks too many, the first 2r form pairs,
// and one of each pair stands in for both (Rabenseifner and Träff, EuroPVM/MPI 2004).
enum class StandIn { even, odd };

struct Hypercube {
  Hypercube(Rank ranks, StandIn stand_in);

  Rank rank_of(Rank corner) const { return corner < pairs ? 2 * corner + offset : corner + pairs; }

  Rank corners;
  Rank pairs;
  Rank offset;
};

/// The even rank of each of those pairs to the odd one.
Messages fold_pairs(Rank ranks);
/// Exchanges at distance 1, 2, 4... among odd stand-ins.
Messages doubling(Rank ranks);
/// The same with sizes 1/2, 1/4, 1/8...: a reduce-scatter, and backward an allgather.
Messages halving_among_even(Rank ranks);
Messages halving_among_odd(Rank ranks);
/// An allgather by recursive doubling for any number of ranks, with sizes in blocks. Ranks that lack a
/// partner are served by their neighbours (Thakur, Rabenseifner and Gropp, IJHPCA 2005).
Messages doubling_blocks(Rank ranks);

/// Appends a round in which each rank sends to the one `distance` further round the ring.
void append_shift(Messages& messages, Rank ranks, Rank distance, double size = 1, std::uint32_t sends = 1);

/// The tree in which each rank but 0 has the lower rank `parent_of(rank)` above it.
Messages tree_of(Rank ranks, Rank (*parent_of)(Rank));

/// `bytes` sent through `tree` in segments: the first goes level by level, and the others stream behind it.
Schedule pipelined(Shape tree, double bytes, double segment_bytes);

/// `schedule` backward, with each receiver reducing what it gets: a broadcast becomes a reduction.
Schedule as_reduction(Schedule schedule);

}  // namespace sadvise::shapes
