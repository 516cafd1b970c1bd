#pragma once

#include <pthread.h>

#include "plugin/mpi/broadcaster.hpp"
#include "plugin/mpi/profile_counters.hpp"

namespace sadvise::preload {

/// What is kept of a communicator from its first use until the program frees it.
struct Communicator {
  Communicator(ProcessState& process, Handle comm);

  bool is_inter = false;
  int rank = 0;
  int size = 0;
  /// Of those that its sends go to.
  Handle peer_group = 0;
  int peers = 0;
  Map<std::int64_t> bytes_by_peer;
  Broadcaster broadcaster;
};

/// A collective that is about to be called.
struct CollectiveCall {
  Collective collective;
  Handle comm = 0;
  std::int64_t count = 0;
  Handle type = 0;
  /// The count is that of one rank's block.
  bool is_one_block = false;
  /// Of a reduction.
  Handle operation = 0;
  /// Another type of the call's, if this rank has one. It is only compared, since it may be unset.
  std::optional<Handle> other_type;
};

/// This library's state between MPI_Init and MPI_Finalize. MPI calls back into it while holding locks of its
/// own, so MPI is never called under our lock.
class Session {
 public:
  /// Null outside that time, with an MPI that we do not know, and where a rank lacks this library.
  static Session* current() { return running; }

  /// After the library's MPI_Init.
  static void start();

  const Mpi& mpi() const { return process_.mpi; }

  /// Whether the broadcast is large enough that we may replace it. Fills in `call.bytes`.
  bool may_replace(BcastCall& call, Handle comm) const;
  /// For a call that passed may_replace. Returns an MPI error code, or nothing if the MPI library must do the
  /// broadcast.
  std::optional<int> broadcast(const BcastCall& call, Handle comm);

  /// Null if there is no memory for it, or if it is MPI_COMM_NULL.
  Communicator* communicator(Handle comm);

  /// Adds to the time in MPI, and to `totals` unless that is null.
  void record_time(std::int64_t nanoseconds, ProfileCounters::CallTotals* totals);
  void record_send(Handle comm, int peer, std::int64_t bytes);
  /// Counts the call. Returns the totals that its time must be added to, or null.
  ProfileCounters::CallTotals* record_collective(const CollectiveCall& call);
  void record_noncommutative_operation();

  /// Negative if there is no such rank in the world.
  int world_rank_of(Handle comm, int peer);

  /// Persistent requests: one that sends is counted each time that it starts.
  void record_send_request(Handle request, Peer peer);
  void record_start(Handle request);
  void forget_request(Handle request);

 private:
  class Lock;

  explicit Session(const Mpi& mpi) : process_{mpi} {}

  static int on_free(Handle comm, int key, void* communicator, void* unused);
  static int on_finalize(Handle comm, int key, void* value, void* unused);

  Communicator* add_communicator(Handle comm);
  int world_rank_of(const Communicator& communicator, int peer) const;
  /// Moves the traffic to its busiest peers over to their world ranks.
  void merge_traffic(const Communicator& communicator);

  static constinit inline Session* running = nullptr;

  ProcessState process_;
  int world_size_ = 0;
  int attribute_key_ = 0;
  std::int64_t started_at_ = 0;

  bool has_threads_ = false;
  /// With threads, it guards all below, and each communicator's `bytes_by_peer`.
  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
  Map<Communicator*> communicators_;
  Map<Peer> send_requests_;
  Map<std::int64_t> bytes_by_world_rank_;
  ProfileCounters counters_{};
};

}  // namespace sadvise::preload
