#pragma once

#include "plugin/mpi/node_layout.hpp"
#include "plugin/mpi/payload.hpp"
#include "plugin/mpi/schedules.hpp"

namespace sadvise::preload {

/// Whether a schedule can carry a call of this size.
bool can_carry(Collective collective, const CallCandidate& candidate, std::int64_t bytes);

/// Whether some member exchanges messages with every other.
constexpr bool is_flat(Method method) {
  return method == Method::linear || method == Method::linear_sync || method == Method::linear_nb ||
         method == Method::pairwise;
}

/// The regions of a call that MPI does not ignore on this rank. Null for one that it does.
struct UsedRegions {
  UsedRegions(const Mpi& mpi, const CollectiveCall& call, int rank);

  const Region* out = nullptr;
  const Region* in = nullptr;
};

/// One rank's part in one call that a schedule of ours carries. Making it sends nothing, and leaves the
/// program's buffers as they are.
class Replacement {
 public:
  /// All the arguments must outlive it. With `keeps_nans`, a floating-point allreduce whose result holds a
  /// NaN is left to the library, since the order of operands shows in a NaN's sign and payload.
  Replacement(Channel& channel, NodeLayout& layout, const CollectiveCall& call,
              const CallCandidate& candidate, DeviceCheck check, bool keeps_nans);

  Obstacle obstacle() const { return obstacle_; }
  bool is_packed() const { return out_.is_copy() || in_.is_copy(); }

  /// Collective, where no rank has an obstacle. Returns false, on all ranks, if the library must do the call
  /// after all. The channel has the error code.
  bool run();

 private:
  void open_regions(DeviceCheck check);
  void open_reduction(DeviceCheck check);
  void reserve();
  std::int64_t spare_bytes() const;
  void note(Obstacle obstacle);
  void note_failure(int code);

  /// Calls `run` with the team of all ranks or of the nodes' leaders, if this rank is in it.
  template <class Run>
  void among_leaders(const Run& run);
  /// The ranks of this node. Only this rank, unless the candidate runs by node.
  Team neighbours();

  void run_bcast();
  void run_reduce();
  bool run_allreduce();
  void run_reduce_scatter();
  void run_allgather();
  void allgather_among(const Team& team, const Blocks& blocks);
  void allgather_by_node();
  void run_alltoall();
  void run_gather();
  void run_scatter();

  Channel& channel_;
  NodeLayout& layout_;
  const CollectiveCall& call_;
  const CallCandidate& candidate_;
  bool keeps_nans_;
  UsedRegions used_;
  Team all_;
  std::int64_t block_bytes_;
  Obstacle obstacle_ = Obstacle::none;
  Payload out_;
  Payload in_;
  Buffer<char> spare_;
  Buffer<char> pieces_;
  /// Where uneven blocks start.
  Buffer<std::int64_t> starts_;
  Reduction reduction_;
};

}  // namespace sadvise::preload
