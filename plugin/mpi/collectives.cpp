// The collectives: those whose algorithm may be chosen, and those that are only watched.

#include <algorithm>
#include <numeric>

#include "plugin/mpi/interpose.hpp"

namespace sadvise::preload {
namespace {

/// Inlined, so that the tests of which collective it is fall away.
template <class Forward>
[[gnu::always_inline]] inline int choose_and_watch(Forward forward, CollectiveCall&& call) {
  Session* const session = Session::current();
  if (session == nullptr) return forward();
  Communicator* const known = session->communicator(call.comm);
  // The other ranks may be about to run a schedule of ours, and would wait for good.
  if (known == nullptr && session->needs_state_of(call.comm)) return refuse(call.comm);
  if (known == nullptr) return forward();
  // Across an intercommunicator, other arguments count.
  if (known->is_inter || known->size < 2) return watch(forward, [](Session&) { return nullptr; });

  const CallOddities oddities = work_out(session->mpi(), call, known->rank, known->size);
  return watch(
      [&] {
        return known->chooser.may_replace(call) ? known->chooser.carry(call, LibraryCall(&forward))
                                                : forward();
      },
      [&](Session&) { return session->record_collective(call, oddities, *known); });
}

CollectiveCall reduction(Collective collective, const void* out, void* in, std::int64_t count, Handle type,
                         Handle operation, Handle comm, int root = 0) {
  return {collective, comm, {out, count, type}, {in, count, type}, root, operation};
}

CollectiveCall with_counts(CollectiveCall call, const int* counts) {
  call.counts = counts;
  return call;
}

CollectiveCall with_counts(CollectiveCall call, const std::int64_t* counts) {
  call.large_counts = counts;
  return call;
}

/// Null across an intercommunicator, whose arrays have other lengths, and for a call that lacks its array.
const Communicator* intracommunicator(Session& session, Handle comm, const void* counts) {
  const Communicator* const known = session.communicator(comm);
  return known != nullptr && !known->is_inter && counts != nullptr ? known : nullptr;
}

/// Counted as a send to the next rank, since libraries run a large allgatherv as a ring.
void record_allgatherv(Session& session, const int* counts, Handle type, Handle comm) {
  if (const Communicator* const known = intracommunicator(session, comm, counts))
    session.record_send(
        comm, (known->rank + 1) % known->size,
        session.mpi().bytes_of(std::accumulate(counts, counts + known->size, std::int64_t{0}), type));
}

void record_alltoallv(Session& session, const int* counts, Handle type, Handle comm) {
  const Communicator* const known = intracommunicator(session, comm, counts);
  for (int peer = 0; known != nullptr && peer < known->size; ++peer) {
    if (counts[peer] > 0) session.record_send(comm, peer, session.mpi().bytes_of(counts[peer], type));
  }
}

}  // namespace

/// For MPI_Reduce_scatter_c, whose counts are an array.
static int invoke_narrowed(int (*function)(const void*, void*, const int*, Handle, Handle, Handle),
                           Handle comm, const void* out, void* in, const std::int64_t* counts, Handle type,
                           Handle operation, Handle /*comm*/) {
  static constinit NextDefinitions comm_size("PMPI_Comm_size");
  int size = 0;
  if (const int failure = invoke(comm_size.library(), comm, &size)) return failure;
  const Buffer<int> narrowed(size);
  if (narrowed.empty() || !std::all_of(counts, counts + size, std::in_range<int, std::int64_t>))
    return refuse(comm);
  std::copy_n(counts, size, narrowed.begin());
  return function(out, in, narrowed.begin(), type, operation, comm);
}

// clang-format off
#define SADVISE_CHOOSE(NAME, PARAMETERS, ARGUMENTS, ...) \
  SADVISE_INTERPOSE_COUNTED(NAME, PARAMETERS, ARGUMENTS, return choose_and_watch(forward, __VA_ARGS__);)

SADVISE_CHOOSE(Bcast, (void* buffer, Count count, Handle type, int root, Handle comm), (buffer, count, type, root, comm),
               {Collective::bcast, comm, {}, {buffer, count, type}, root})

SADVISE_INTERPOSE(Barrier, (Handle comm), (comm), return choose_and_watch(forward, {Collective::barrier, comm});)

// Creating a non-commutative operation is recorded, since it may be used in reductions that are not
// intercepted: scans, and nonblocking and persistent ones.
SADVISE_WATCH(Op_create, (void* function, int commutes, void* operation), (function, commutes, operation),
              if (commutes == 0) session.record_noncommutative_operation();)

SADVISE_CHOOSE(Reduce, (const void* out, void* in, Count count, Handle type, Handle operation, int root, Handle comm),
               (out, in, count, type, operation, root, comm),
               reduction(Collective::reduce, out, in, count, type, operation, comm, root))

#define SADVISE_OPERANDS(COUNT) (const void* out, void* in, COUNT count, Handle type, Handle operation, Handle comm)
#define SADVISE_OPERAND_NAMES (out, in, count, type, operation, comm)
SADVISE_CHOOSE(Allreduce, SADVISE_OPERANDS(Count), SADVISE_OPERAND_NAMES,
               reduction(Collective::allreduce, out, in, count, type, operation, comm))
SADVISE_CHOOSE(Reduce_scatter, SADVISE_OPERANDS(const Count*), SADVISE_OPERAND_NAMES,
               with_counts(reduction(Collective::reduce_scatter, out, in, 0, type, operation, comm), count))
SADVISE_CHOOSE(Reduce_scatter_block, SADVISE_OPERANDS(Count), SADVISE_OPERAND_NAMES,
               reduction(Collective::reduce_scatter, out, in, count, type, operation, comm))
SADVISE_WATCH_COUNTED(Scan, SADVISE_OPERANDS(Count), SADVISE_OPERAND_NAMES, )
SADVISE_WATCH_COUNTED(Exscan, SADVISE_OPERANDS(Count), SADVISE_OPERAND_NAMES, )

#define SADVISE_BLOCKS const void* out, Count count, Handle type, void* in, Count in_count, Handle in_type
#define SADVISE_BLOCK_NAMES out, count, type, in, in_count, in_type
SADVISE_CHOOSE(Allgather, (SADVISE_BLOCKS, Handle comm), (SADVISE_BLOCK_NAMES, comm),
               {Collective::allgather, comm, {out, count, type}, {in, in_count, in_type}})
SADVISE_CHOOSE(Alltoall, (SADVISE_BLOCKS, Handle comm), (SADVISE_BLOCK_NAMES, comm),
               {Collective::alltoall, comm, {out, count, type}, {in, in_count, in_type}})
SADVISE_CHOOSE(Gather, (SADVISE_BLOCKS, int root, Handle comm), (SADVISE_BLOCK_NAMES, root, comm),
               {Collective::gather, comm, {out, count, type}, {in, in_count, in_type}, root})
SADVISE_CHOOSE(Scatter, (SADVISE_BLOCKS, int root, Handle comm), (SADVISE_BLOCK_NAMES, root, comm),
               {Collective::scatter, comm, {out, count, type}, {in, in_count, in_type}, root})
SADVISE_WATCH_COUNTED(Neighbor_allgather, (SADVISE_BLOCKS, Handle comm), (SADVISE_BLOCK_NAMES, comm), )
SADVISE_WATCH_COUNTED(Neighbor_alltoall, (SADVISE_BLOCKS, Handle comm), (SADVISE_BLOCK_NAMES, comm), )

SADVISE_WATCH(Allgatherv,
              (const void* out, int count, Handle type, void* in, const int* counts, const int* places,
               Handle in_type, Handle comm),
              (out, count, type, in, counts, places, in_type, comm), record_allgatherv(session, counts, in_type, comm);)
SADVISE_WATCH(Gatherv,
              (const void* out, int count, Handle type, void* in, const int* counts, const int* places,
               Handle in_type, int root, Handle comm),
              (out, count, type, in, counts, places, in_type, root, comm), )
SADVISE_WATCH(Scatterv,
              (const void* out, const int* counts, const int* places, Handle type, void* in, int in_count,
               Handle in_type, int root, Handle comm),
              (out, counts, places, type, in, in_count, in_type, root, comm), )

#define SADVISE_ALL_TO_ALL(NAME, ...) \
  SADVISE_WATCH(NAME, \
                (const void* out, const int* counts, const void* places, Handle type, void* in, \
                 const int* in_counts, const void* in_places, Handle in_type, Handle comm), \
                (out, counts, places, type, in, in_counts, in_places, in_type, comm), __VA_ARGS__)
SADVISE_ALL_TO_ALL(Alltoallv, session.mpi().is_in_place(out) ? record_alltoallv(session, in_counts, in_type, comm)
                                                             : record_alltoallv(session, counts, type, comm);)
SADVISE_ALL_TO_ALL(Alltoallw, )
SADVISE_ALL_TO_ALL(Neighbor_alltoallv, )
// clang-format on

/// The calls of this rank that a schedule of ours has carried. sadvise-probe asks, to know what it has timed.
extern "C" [[gnu::visibility("default")]] std::uint64_t sadvise_replaced_calls() {
  const Session* const session = Session::current();
  if (session == nullptr) return 0;
  std::uint64_t calls = 0;
  for (const auto& [on_all_ranks, by_node] : session->process().carried_calls)
    calls += on_all_ranks + by_node;
  return calls;
}

}  // namespace sadvise::preload
