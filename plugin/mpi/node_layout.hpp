#pragma once

#include <span>

#include "plugin/mpi/library.hpp"
#include "plugin/mpi/storage.hpp"

namespace sadvise::preload {

/// The ranks that take part in one broadcast schedule, in the schedule's order, and this rank's index among
/// them.
struct RankGroup {
  std::span<const int> ranks;
  /// Absent if it is not among them.
  std::optional<std::uint32_t> own_index;
};

/// Which ranks of a communicator share a node, and which nodes a switch.
class NodeLayout {
 public:
  /// Returns whether there was memory.
  bool reserve(int ranks);
  void release();

  /// Collective, after `reserve`.
  void discover_layout(const Mpi& mpi, Handle comm, int own_rank);

  std::uint32_t nodes() const { return nodes_; }

  /// The two stages of a broadcast: one leader from each node, starting with `root`; then the ranks of this
  /// node, starting with its leader. Both are valid until the next call.
  std::pair<RankGroup, RankGroup> groups_for(int root);

 private:
  /// A switch and a node are each named by their lowest rank.
  struct Member {
    std::uint32_t leaf_switch;
    std::uint32_t node;
    int rank;
  };

  void build_groups(int root);

  int own_rank_ = 0;
  std::uint32_t nodes_ = 0;
  /// Switch by switch, and node by node.
  Buffer<Member> members_;
  /// Where each node starts in `members_`, and where the last one ends.
  Buffer<std::uint32_t> starts_;
  Buffer<int> group_ranks_;
  int groups_root_ = -1;
  std::pair<RankGroup, RankGroup> groups_;
};

}  // namespace sadvise::preload
