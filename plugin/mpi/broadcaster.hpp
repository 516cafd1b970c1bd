#pragma once

#include "plugin/mpi/broadcast_rules.hpp"
#include "plugin/mpi/node_layout.hpp"
#include "plugin/mpi/payload.hpp"
#include "plugin/mpi/tag_pool.hpp"

namespace sadvise::preload {

/// What a process's communicators share.
struct ProcessState {
  Mpi mpi;
  BroadcastRules table;
  Handle world_group = 0;
  /// A copy of the world, made in MPI_Init. One made later could deadlock with the program's MPI_Comm_idup,
  /// and would use up MPICH's communicators. Its errors are returned.
  Handle own_world = 0;
  TagPool tags;
};

/// Our MPI_Bcast on one intracommunicator. All ranks must agree on whether a call is replaced, so that
/// depends only on values that they share, or on an allreduce made in place of the call. The data travels on
/// our copy of MPI_COMM_WORLD, so it cannot match a message of the program's. MPI forbids concurrent
/// collectives on one communicator, so there is no lock.
class Broadcaster {
 public:
  /// `is_cached` is false for a temporary object, made when there is no memory to keep one. It takes part in
  /// the agreement, and declines. `process` must outlive it.
  Broadcaster(ProcessState& process, Handle comm, bool is_cached);

  /// An MPI error code, or nothing if the call is the library's.
  std::optional<int> broadcast(const BcastCall& call);

  /// When the program frees the communicator.
  void close();

 private:
  enum class State { layout_unknown, serving, declined };

  /// Each member picks the tag that it receives on, so no two of its communicators share one, whatever its
  /// threads are doing.
  struct Address {
    int world_rank;
    int tag;
  };

  bool is_within_world() const;
  bool all_ranks_agree(bool this_rank_can) const;
  void discover_layout();
  void release();
  int exchange(const RankGroup& group, char* data, std::int64_t bytes, std::int64_t segment_bytes) const;

  ProcessState& process_;
  const Mpi& mpi_;
  Handle comm_;
  bool is_cached_;
  int rank_ = 0;
  int size_ = 0;
  State state_ = State::layout_unknown;
  std::optional<int> tag_;
  /// By rank.
  Buffer<Address> addresses_;
  NodeLayout layout_;
};

}  // namespace sadvise::preload
