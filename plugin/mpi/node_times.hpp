#pragma once

#include <array>
#include <cstdint>
#include <cstdio>

#include "plugin/mpi/library.hpp"
#include "plugin/mpi/storage.hpp"

namespace sadvise::preload {

/// How the nodes of one run differed: in their time outside MPI, and in the speed of their adapters.
///
/// Within a collective, every rank waits for the slowest adapter, so the program's own calls cannot tell
/// whose it is. Instead one rank of each node passes a block to the next node when the run ends. A slow
/// adapter then slows exactly two of these transfers, its own and the one to it.
class NodeTimes {
 public:
  /// Collective over `world`. Only rank 0 keeps a result. A short or very large run gets none.
  void measure(const Mpi& mpi, Handle world, std::int64_t run_nanoseconds, std::int64_t busy_nanoseconds);

  /// The `node` lines of the profile.
  void print(std::FILE* out) const;

 private:
  struct RankTime {
    std::array<char, 40> node;
    std::int64_t busy_nanoseconds;
  };
  struct NodeSums {
    int first_rank;
    int ranks;
    std::int64_t busy_nanoseconds;
  };

  void group_by_node();

  Buffer<RankTime> by_rank_;
  /// By rank: the fastest transfer to it, or 0.
  Buffer<std::int64_t> incoming_nanoseconds_;
  /// In the order of their first ranks. Only the first `node_count_` are in use.
  Buffer<NodeSums> nodes_;
  int node_count_ = 0;
  int block_bytes_ = 0;
};

}  // namespace sadvise::preload
