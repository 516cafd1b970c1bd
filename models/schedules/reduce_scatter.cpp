#include <algorithm>
#include <bit>

#include "models/schedules/algorithms.hpp"
#include "models/schedules/shapes.hpp"

namespace sadvise::reduce_scatter {
namespace {

using shapes::Hypercube;

/// The blocks that belong to `count` corners from `first` on: a stand-in has two.
double blocks_of(const Hypercube& cube, Rank first, Rank count) {
  return count + std::min(count, cube.pairs - std::min(cube.pairs, first));
}

/// The farthest partner comes first, and gets the half of the blocks that is on its side.
Messages far_first_halving(Rank ranks) {
  const Hypercube cube(ranks, shapes::StandIn::odd);
  Messages messages;
  for (Rank distance = cube.corners / 2, round = 0; distance > 0; distance /= 2, ++round) {
    for (Rank corner = 0; corner < cube.corners; ++corner) {
      const Rank partner = corner ^ distance;
      messages.push_back({cube.rank_of(corner), cube.rank_of(partner), round, 1,
                          blocks_of(cube, partner & ~(distance - 1), distance)});
    }
  }
  return messages;
}

Rank mirrored(Rank corner, Rank corners) {
  Rank mirror = 0;
  for (Rank bit = 1; bit < corners; bit *= 2) mirror = 2 * mirror + ((corner & bit) != 0 ? 1 : 0);
  return mirror;
}

/// The nearest partner comes first, which leaves each corner with the blocks of its mirror image.
Messages near_first_halving(Rank ranks) {
  const Hypercube cube(ranks, shapes::StandIn::odd);
  std::vector<Rank> first_kept(cube.corners);
  Messages messages;
  for (Rank distance = 1, round = 0; distance < cube.corners; distance *= 2, ++round) {
    const Rank kept = cube.corners / (2 * distance);
    for (Rank corner = 0; corner < cube.corners; ++corner) {
      if ((corner & distance) != 0) first_kept[corner] += kept;
      messages.push_back({cube.rank_of(corner ^ distance), cube.rank_of(corner), round, 1,
                          blocks_of(cube, first_kept[corner], kept)});
    }
  }
  return messages;
}

Messages deliver_to_mirror(Rank ranks) {
  const Hypercube cube(ranks, shapes::StandIn::odd);
  Messages messages;
  for (Rank corner = 0; corner < cube.corners; ++corner) {
    const Rank mirror = mirrored(corner, cube.corners);
    if (mirror < cube.pairs) messages.push_back({cube.rank_of(corner), cube.rank_of(mirror) - 1});
    if (mirror != corner) messages.push_back({cube.rank_of(corner), cube.rank_of(mirror)});
  }
  return messages;
}

}  // namespace

// Thakur, Rabenseifner and Gropp, IJHPCA 2005.
Schedule recursive_halving(const Call& call) {
  return {{.shape = shapes::fold_pairs, .bytes = call.bytes, .combines = true},
          {.shape = far_first_halving, .bytes = call.block_bytes(), .combines = true},
          {.shape = shapes::fold_pairs, .bytes = call.block_bytes(), .reversed = true}};
}

Schedule ring(const Call& call) {
  return {
      {.shape = shapes::ring, .bytes = call.block_bytes(), .repeats = call.ranks - 1.0, .combines = true}};
}

// Träff, EuroPVM/MPI 2005.
Schedule butterfly(const Call& call) {
  return {{.shape = shapes::fold_pairs, .bytes = call.bytes, .combines = true},
          {.shape = near_first_halving, .bytes = call.block_bytes(), .combines = true},
          {deliver_to_mirror, call.block_bytes()}};
}

Schedule pairwise(const Call& call) {
  return {{.shape = shapes::all_pairs, .bytes = call.block_bytes(), .combines = true}};
}

}  // namespace sadvise::reduce_scatter
