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

/// MPI_Bcast on one intracommunicator. Whether a call is ours follows from what all ranks have in common, or
/// from their vote. The votes are collectives in the call's own place, and the data travels on our copy of
/// the world, so nothing can match a message of the program's. MPI has threads take turns at a communicator's
/// collectives, so there is no lock.
class Broadcaster {
 public:
  /// One that `is_cached` from call to call. The process must outlive it.
  Broadcaster(ProcessState& process, Handle comm, bool is_cached);

  /// An MPI error code, or nothing if the call is the library's.
  std::optional<int> broadcast(const BcastCall& call);

  /// When the program frees the communicator.
  void close();

 private:
  enum class State { layout_unknown, serving, declined };

  /// Each member picks the tag that it receives on, so none has it twice, whatever its threads are doing.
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
