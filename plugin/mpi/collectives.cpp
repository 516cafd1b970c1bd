// MPI_Bcast, and the collectives that are only watched. An argument that MPI ignores on a rank may hold
// anything there, so each size is taken from the ones that count.

#include <algorithm>
#include <numeric>

#include "plugin/mpi/interpose.hpp"

namespace sadvise::preload {
namespace {

template <class Forward>
int bcast(Forward forward, BcastCall call, Handle comm) {
  return watch(
      [&] {
        Session* const session = Session::current();
        if (session == nullptr || !session->may_replace(call, comm)) return forward();
        const TypeHold hold(session->mpi(), call.type);
        const std::optional<int> code = session->broadcast(call, comm);
        return code ? *code : forward();
      },
      [&](Session& session) {
        return session.record_collective({Collective::bcast, comm, call.count, call.type});
      });
}

/// One side of a collective with blocks.
struct Blocks {
  const void* buffer;
  std::int64_t count;
  Handle type;
};

/// `whole` is the side that holds every rank's block, and is ignored away from the root. The root of a
/// collective without one is -1.
ProfileCounters::CallTotals* record_blocks(Session& session, Collective collective, Blocks own, Blocks whole,
                                           int root, Handle comm) {
  const Communicator* const known = session.communicator(comm);
  if (known == nullptr) return nullptr;
  const bool has_whole = root < 0 || root == known->rank;
  const Blocks& counted = has_whole ? whole : own;
  CollectiveCall call{collective, comm, counted.count, counted.type, /*is_one_block=*/true};
  if (has_whole && !session.mpi().is_in_place(own.buffer)) call.other_type = own.type;
  // A rule of Open MPI's reads a scatter's send type on every rank.
  if (!has_whole && collective == Collective::scatter) call.other_type = whole.type;
  return session.record_collective(call);
}

/// Null across an intercommunicator, whose arrays have other lengths, and for a call that lacks its array.
const Communicator* intracommunicator(Session& session, Handle comm, const void* counts) {
  const Communicator* const known = session.communicator(comm);
  return known != nullptr && !known->is_inter && counts != nullptr ? known : nullptr;
}

template <class Count>
std::int64_t sum_of(const Count* counts, const Communicator& known) {
  return std::accumulate(counts, counts + known.size, std::int64_t{0});
}

template <class Count>
ProfileCounters::CallTotals* record_reduce_scatter(Session& session, const Count* counts, Handle type,
                                                   Handle operation, Handle comm) {
  const Communicator* const known = intracommunicator(session, comm, counts);
  if (known == nullptr) return nullptr;
  return session.record_collective(
      {Collective::reduce_scatter, comm, sum_of(counts, *known), type, false, operation});
}

/// Counted as a send to the next rank, since libraries run a large allgatherv as a ring.
void record_allgatherv(Session& session, const int* counts, Handle type, Handle comm) {
  if (const Communicator* const known = intracommunicator(session, comm, counts))
    session.record_send(comm, (known->rank + 1) % known->size,
                        session.mpi().bytes_of(sum_of(counts, *known), type));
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
SADVISE_INTERPOSE_COUNTED(Bcast, (void* buffer, Count count, Handle type, int root, Handle comm),
                          (buffer, count, type, root, comm), return bcast(forward, {buffer, count, type, root}, comm);)

SADVISE_WATCH(Barrier, (Handle comm), (comm), return session.record_collective({Collective::barrier, comm});)

// Creating a non-commutative operation is recorded, since it may be used in reductions that are not
// intercepted: scans, and nonblocking and persistent ones.
SADVISE_WATCH(Op_create, (void* function, int commutes, void* operation), (function, commutes, operation),
              if (commutes == 0) session.record_noncommutative_operation();)

SADVISE_WATCH_COUNTED(Reduce,
                      (const void* out, void* in, Count count, Handle type, Handle operation, int root, Handle comm),
                      (out, in, count, type, operation, root, comm),
                      return session.record_collective({Collective::reduce, comm, count, type, false, operation});)

#define SADVISE_REDUCTION(NAME, COUNT, ...) \
  SADVISE_WATCH_COUNTED(NAME, (const void* out, void* in, COUNT count, Handle type, Handle operation, Handle comm), \
                        (out, in, count, type, operation, comm), __VA_ARGS__)
SADVISE_REDUCTION(Allreduce, Count,
                  return session.record_collective({Collective::allreduce, comm, count, type, false, operation});)
SADVISE_REDUCTION(Reduce_scatter, const Count*, return record_reduce_scatter(session, count, type, operation, comm);)
SADVISE_REDUCTION(Reduce_scatter_block, Count,
                  return session.record_collective({Collective::reduce_scatter, comm, count, type, true, operation});)
SADVISE_REDUCTION(Scan, Count, )
SADVISE_REDUCTION(Exscan, Count, )

#define SADVISE_BLOCKS const void* out, Count count, Handle type, void* in, Count in_count, Handle in_type
#define SADVISE_BLOCK_NAMES out, count, type, in, in_count, in_type
SADVISE_WATCH_COUNTED(Allgather, (SADVISE_BLOCKS, Handle comm), (SADVISE_BLOCK_NAMES, comm),
                      return record_blocks(session, Collective::allgather, {out, count, type},
                                         {in, in_count, in_type}, -1, comm);)
SADVISE_WATCH_COUNTED(Alltoall, (SADVISE_BLOCKS, Handle comm), (SADVISE_BLOCK_NAMES, comm),
                      return record_blocks(session, Collective::alltoall, {out, count, type},
                                         {in, in_count, in_type}, -1, comm);)
SADVISE_WATCH_COUNTED(Gather, (SADVISE_BLOCKS, int root, Handle comm), (SADVISE_BLOCK_NAMES, root, comm),
                      return record_blocks(session, Collective::gather, {out, count, type},
                                         {in, in_count, in_type}, root, comm);)
SADVISE_WATCH_COUNTED(Scatter, (SADVISE_BLOCKS, int root, Handle comm), (SADVISE_BLOCK_NAMES, root, comm),
                      return record_blocks(session, Collective::scatter, {in, in_count, in_type},
                                         {out, count, type}, root, comm);)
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

}  // namespace sadvise::preload
