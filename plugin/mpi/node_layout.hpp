#pragma once

#include <span>

#include "plugin/mpi/library.hpp"
#include "plugin/mpi/storage.hpp"

namespace sadvise::preload {

/// The ranks that take part in one schedule, in the schedule's order, and this rank's index among
/// them.
struct RankGroup {
  std::span<const int> ranks;
  /// Absent if it is not among them.
  std::optional<int> own_index;
};

/// Which ranks of a communicator share a node, and which nodes a switch.
class NodeLayout {
 public:
  /// Returns whether there was memory.
  bool reserve(int ranks);
  void release();

  /// Collective, after `reserve`.
  void discover_layout(const Mpi& mpi, Handle comm, int own_rank);

  int ranks() const { return static_cast<int>(members_.size()); }
  std::uint32_t nodes() const { return nodes_; }
  /// Whether each node's ranks follow one another.
  bool has_consecutive_ranks() const { return has_consecutive_ranks_; }

  /// The two layers of a schedule that runs by node.
  struct Groups {
    /// One rank from each node, starting with the root.
    RankGroup leaders;
    /// The ranks of this node, starting with its leader.
    RankGroup neighbours;
  };
  /// The leaders follow in the order of their ranks, or else as the round-optimal broadcast needs them on the
  /// switches. Valid until the next call.
  const Groups& groups_for(int root, bool is_by_switch);

 private:
  /// A switch and a node are each named by their lowest rank.
  struct Member {
    std::uint32_t leaf_switch;
    std::uint32_t node;
    int rank;
  };

  void build_groups(int root, bool is_by_switch);

  int own_rank_ = 0;
  std::uint32_t nodes_ = 0;
  /// Switch by switch, and node by node.
  Buffer<Member> members_;
  /// Where each node starts in `members_`, and where the last one ends.
  Buffer<std::uint32_t> starts_;
  Buffer<int> group_ranks_;
  bool has_consecutive_ranks_ = true;
  /// The arguments that `groups_` was built for.
  std::pair<int, bool> groups_key_{-1, false};
  Groups groups_;
};

}  // namespace sadvise::preload
