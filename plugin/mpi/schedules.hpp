#pragma once

#include <algorithm>
#include <cstring>

#include "models/schedules/call_table.hpp"
#include "plugin/mpi/team.hpp"

// The schedules of `own_schedules`, on runs of bytes in the host's memory. Every member of the team calls one
// with the same method and sizes. The root is member 0. Thakur, Rabenseifner and Gropp describe most of them
// (International Journal of High Performance Computing Applications 19, 2005).

namespace sadvise::preload {

/// A buffer's division into a block for each member.
class Blocks {
 public:
  /// As even as whole units of `unit_bytes` allow.
  Blocks(std::int64_t bytes, int blocks, std::int64_t unit_bytes = 1)
      : units_(bytes / unit_bytes), unit_bytes_(unit_bytes), blocks_(blocks) {}
  /// From where each block starts, and where the last one ends.
  explicit Blocks(const std::int64_t* starts) : starts_(starts) {}

  std::int64_t start(int block) const {
    return starts_ != nullptr ? starts_[block] : units_ * block / blocks_ * unit_bytes_;
  }
  std::int64_t bytes(int first, int count = 1) const { return start(first + count) - start(first); }

 private:
  const std::int64_t* starts_ = nullptr;
  std::int64_t units_ = 0;
  std::int64_t unit_bytes_ = 1;
  int blocks_ = 1;
};

/// A member's place in the tree of a method: linear, pipeline, binary_tree, binomial or knomial.
class Tree {
 public:
  Tree(Method method, const Team& team);

  /// Negative at the root.
  int parent() const { return parent_; }
  int children() const { return children_; }
  /// The smallest subtree comes first.
  int child(int index) const { return is_star_ ? index + 1 : listed_[index]; }

 private:
  void add_child(std::int64_t member, const Team& team);
  void join_by_digits(int radix, const Team& team);

  bool is_star_;
  int parent_ = -1;
  int children_ = 0;
  /// Three for each digit of a rank in base 4.
  std::array<int, 48> listed_{};
};

/// The two may overlap, as where a call is in place.
inline void copy_bytes(char* to, const char* from, std::int64_t bytes) {
  if (to != from && bytes > 0) std::memmove(to, from, bytes);
}

// Those that only move data.

void broadcast(const Team& team, Method method, char* data, std::int64_t bytes, std::int64_t segment_bytes);

/// Each member starts with its own block in place. A root that has all receives nothing, since a broadcast's
/// root may have its data in memory that cannot be written.
void allgather(const Team& team, Method method, char* data, const Blocks& blocks, bool root_has_all = false);
/// The ring, in which a block travels as segments that need not wait for the receiver's go-ahead.
void allgather_in_segments(const Team& team, char* data, const Blocks& blocks, std::int64_t segment_bytes);

/// `spare` has twice the size of `in`, and is needed only by bruck.
void alltoall(const Team& team, Method method, const char* out, char* in, std::int64_t block_bytes,
              char* spare);

/// The members that a binomial tree has at and below this one.
int subtree_size(const Team& team);
/// Along a binomial tree. `subtree` holds the blocks of this member's subtree, starting with its own.
void gather_subtrees(const Team& team, char* subtree, const Blocks& blocks);
void scatter_subtrees(const Team& team, char* subtree, const Blocks& blocks);

/// `whole` is the root's, with the blocks in the order of ranks, and the root's `own` may be its place in
/// that. `spare` holds a subtree's blocks, and is needed only by binomial.
void gather(const Team& team, Method method, const char* own, char* whole, std::int64_t block_bytes,
            char* spare);
void scatter(const Team& team, Method method, const char* whole, char* own, std::int64_t block_bytes,
             char* spare);

// Reductions, with a predefined operation that commutes.

/// Data is received and combined in pieces of at most this size, which bounds a reduction's memory.
inline constexpr std::int64_t max_piece_bytes = 1 << 20;

struct Reduction {
  Handle type = 0;
  Handle operation = 0;
  std::int64_t element_bytes = 0;
  /// Room for two pieces, each a whole number of elements.
  char* pieces = nullptr;
  std::int64_t piece_bytes = 0;
};

/// `sums` has room for `bytes` on every member, may be `own`, and ends with the result at the root.
void reduce(const Team& team, Method method, const Reduction& reduction, const char* own, char* sums,
            std::int64_t bytes, std::int64_t segment_bytes);

/// In place. All members end with the same bits.
void allreduce(const Team& team, Method method, const Reduction& reduction, char* data, std::int64_t bytes,
               std::int64_t segment_bytes);

/// `result` may be the start of `whole`. `spare` has the size of `whole`, and only recursive_halving needs
/// it.
void reduce_scatter(const Team& team, Method method, const Reduction& reduction, const char* whole,
                    char* result, const Blocks& blocks, char* spare);

}  // namespace sadvise::preload
