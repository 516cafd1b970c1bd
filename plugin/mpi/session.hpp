#pragma once

#include <pthread.h>

#include "plugin/mpi/call_chooser.hpp"
#include "plugin/mpi/call_facts.hpp"
#include "plugin/mpi/profile_counters.hpp"
#include "plugin/mpi/send_sampler.hpp"

namespace sadvise::preload {

/// Libraries build some functions from others, which must not be counted again.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local bool is_in_mpi = false;

// The callbacks of a program's attributes may use a communicator after ours has been deleted. Whatever we
// then kept of it would pass to the next communicator with the same handle.

/// The communicators that this thread is freeing, innermost first.
struct Freeing {
  Handle comm;
  const Freeing* outer;
};
[[gnu::tls_model("initial-exec")]] inline constinit thread_local const Freeing* freeing = nullptr;
/// MPICH deletes a freed communicator only in the call that ends its last request.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local Handle deleted_in_this_call = 0;

/// What is kept of a communicator from its first use until the program frees it.
struct Communicator {
  Communicator(ProcessState& process, Handle comm, int own_rank, int ranks);

  Handle handle;
  bool is_freed = false;
  bool is_inter = false;
  int rank = 0;
  int size = 0;
  /// Those that its sends can go to.
  int peers = 0;
  Map<std::int64_t> bytes_by_peer;
  /// Of the peers of persistent sends, since Open MPI searches the whole world to translate a rank.
  Map<int> world_ranks;
  CallChooser chooser;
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
  const ProcessState& process() const { return process_; }

  /// Whether a collective on `comm` may depend on the state that communicator() could not keep.
  bool needs_state_of(Handle comm) const {
    return process_.rules.size() > 0 && !mpi().is_unset(comm, mpi().no_comm) && !is_dying(comm);
  }

  /// Null if there is no memory for it, if it is MPI_COMM_NULL, or if it is being deleted.
  Communicator* communicator(Handle comm) {
    comm &= mpi().handle_mask;
    const bool is_cached =
        last_used.comm == comm && last_used.frees == frees_.load(std::memory_order_acquire);
    return is_cached ? last_used.communicator : find_communicator(comm);
  }

  /// Before the program frees it. Any further call on it goes to the library.
  void retire(Handle comm);

  /// Adds to the time in MPI, and to `totals` unless that is null.
  void record_time(std::int64_t nanoseconds, ProfileCounters::CallTotals* totals);
  void record_send(Handle comm, int peer, std::int64_t bytes);
  /// Counts the call. Returns the totals that its time must be added to.
  ProfileCounters::CallTotals* record_collective(const CollectiveCall& call, CallOddities oddities,
                                                 Communicator& known);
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

  bool is_dying(Handle comm) const;
  bool agree_with_other_ranks();
  Communicator* find_communicator(Handle comm);
  Communicator* add_communicator(Handle comm);
  int world_rank_of(const Communicator& communicator, int peer) const;
  /// Moves the traffic to its busiest peers over to their world ranks.
  void merge_traffic(const Communicator& communicator);

  /// A thread's last communicator, which spares it the lock. It holds until one is freed.
  struct LastUsed {
    Handle comm;
    Communicator* communicator;
    std::uint64_t frees;
  };
  [[gnu::tls_model("initial-exec")]] static constinit inline thread_local LastUsed last_used{};

  static constinit inline Session* running = nullptr;

  ProcessState process_;
  int attribute_key_ = 0;
  std::atomic<std::uint64_t> frees_ = 0;
  SendSampler sampler_;

  /// With threads, it guards all below, and each communicator's maps.
  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
  Map<Communicator*> communicators_;
  Map<Peer> send_requests_;
  Map<std::int64_t> bytes_by_world_rank_;
  ProfileCounters counters_{};
};

}  // namespace sadvise::preload
