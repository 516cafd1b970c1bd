#pragma once

#include "models/schedules/schedule.hpp"

// What each algorithm sends, after Open MPI 4.1 and 5.0 (ompi/mca/coll/base) and MPICH 4.0 and 5.0
// (src/mpi/coll). Where the library's function hands a case to another algorithm, so does the schedule.
// Blocks are taken as equal, although the libraries round them to whole elements.

namespace sadvise {

namespace bcast {
Schedule linear(const Call& call);
Schedule chain(const Call& call);
Schedule pipeline(const Call& call);
Schedule split_binary_tree(const Call& call);
Schedule binary_tree(const Call& call);
Schedule binomial(const Call& call);
Schedule knomial(const Call& call);
Schedule scatter_allgather(const Call& call);
Schedule scatter_ring(const Call& call);
/// MPICH's. Its parents serve one child at a time, and it cuts bytes, so no count of elements is too small.
Schedule serial_binomial(const Call& call);
Schedule scatter_bytes_allgather(const Call& call);
Schedule scatter_bytes_ring(const Call& call);
/// Jia's broadcast, which libsadvise-mpi.so implements.
Schedule round_optimal(const Call& call);
}  // namespace bcast

namespace reduce {
Schedule linear(const Call& call);
Schedule chain(const Call& call);
Schedule pipeline(const Call& call);
Schedule binary(const Call& call);
Schedule binomial(const Call& call);
Schedule in_order_binary(const Call& call);
Schedule rabenseifner(const Call& call);
/// MPICH's form of it.
Schedule reduce_scatter_gather(const Call& call);
/// Rabenseifner's first half, which leaves a part of the result on each even stand-in.
Schedule scattered_by_halving(const Call& call);
}  // namespace reduce

namespace allreduce {
Schedule linear(const Call& call);
Schedule recursive_doubling(const Call& call);
Schedule ring(const Call& call);
Schedule segmented_ring(const Call& call);
Schedule rabenseifner(const Call& call);
/// MPICH's form of it.
Schedule reduce_scatter_allgather(const Call& call);
}  // namespace allreduce

namespace allgather {
Schedule bruck(const Call& call);
Schedule recursive_doubling(const Call& call);
Schedule ring(const Call& call);
Schedule neighbor(const Call& call);
Schedule sparbit(const Call& call);
}  // namespace allgather

namespace alltoall {
Schedule linear(const Call& call);
Schedule pairwise(const Call& call);
Schedule bruck(const Call& call);
}  // namespace alltoall

namespace reduce_scatter {
Schedule recursive_halving(const Call& call);
Schedule ring(const Call& call);
Schedule butterfly(const Call& call);
Schedule pairwise(const Call& call);
}  // namespace reduce_scatter

namespace gather {
Schedule linear(const Call& call);
Schedule binomial(const Call& call);
Schedule linear_sync(const Call& call);
}  // namespace gather

namespace scatter {
Schedule linear(const Call& call);
Schedule binomial(const Call& call);
Schedule linear_nonblocking(const Call& call);
}  // namespace scatter

namespace barrier {
Schedule linear(const Call& call);
Schedule double_ring(const Call& call);
Schedule recursive_doubling(const Call& call);
Schedule bruck(const Call& call);
Schedule tree(const Call& call);
}  // namespace barrier

}  // namespace sadvise
