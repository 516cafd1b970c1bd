#include "models/schedules/algorithms.hpp"

#include "advisor/mpi/openmpi/parts.hpp"

namespace sadvise::openmpi {
namespace {

constexpr bool segments = true;

// These three call other collectives, which pick their own algorithms.

Schedule gather_then_bcast(const Call& call) {
  return default_schedule(Collective::gather, call) + default_schedule(Collective::bcast, call);
}

Schedule reduce_then_bcast(const Call& call) {
  return default_schedule(Collective::reduce, call) + default_schedule(Collective::bcast, call);
}

Schedule reduce_then_scatter(const Call& call) {
  return default_schedule(Collective::reduce, call) + scatter::linear(call);
}

// Names and numbers as `ompi_info --param coll tuned --level 9` lists them. A `two_proc` is the exchange that
// the others come down to on two ranks.
constexpr auto version_5_0 = std::to_array<Algorithm>({
    {Collective::bcast, "basic_linear", bcast::linear, 1},
    {Collective::bcast, "chain", bcast::chain, 2, segments},
    {Collective::bcast, "pipeline", bcast::pipeline, 3, segments},
    {Collective::bcast, "split_binary_tree", bcast::split_binary_tree, 4, segments},
    {Collective::bcast, "binary_tree", bcast::binary_tree, 5, segments},
    {Collective::bcast, "binomial", bcast::binomial, 6, segments},
    {Collective::bcast, "knomial", bcast::knomial, 7, segments},
    {Collective::bcast, "scatter_allgather", bcast::scatter_allgather, 8},
    {Collective::bcast, "scatter_allgather_ring", bcast::scatter_ring, 9},

    {Collective::reduce, "linear", reduce::linear, 1},
    {Collective::reduce, "chain", reduce::chain, 2, segments},
    {Collective::reduce, "pipeline", reduce::pipeline, 3, segments},
    {Collective::reduce, "binary", reduce::binary, 4, segments},
    {Collective::reduce, "binomial", reduce::binomial, 5, segments},
    {Collective::reduce, "in-order_binary", reduce::in_order_binary, 6, segments},
    {Collective::reduce, "rabenseifner", reduce::rabenseifner, 7},

    {Collective::allreduce, "basic_linear", allreduce::linear, 1},
    {Collective::allreduce, "nonoverlapping", reduce_then_bcast, 2},
    {Collective::allreduce, "recursive_doubling", allreduce::recursive_doubling, 3},
    {Collective::allreduce, "ring", allreduce::ring, 4},
    {Collective::allreduce, "segmented_ring", allreduce::segmented_ring, 5, segments},
    {Collective::allreduce, "rabenseifner", allreduce::rabenseifner, 6},

    {Collective::allgather, "linear", gather_then_bcast, 1},
    {Collective::allgather, "bruck", allgather::bruck, 2},
    {Collective::allgather, "recursive_doubling", allgather::recursive_doubling, 3},
    {Collective::allgather, "ring", allgather::ring, 4},
    {Collective::allgather, "neighbor", allgather::neighbor, 5},
    {Collective::allgather, "two_proc", allgather::ring, 6},

    {Collective::alltoall, "linear", alltoall::linear, 1},
    {Collective::alltoall, "pairwise", alltoall::pairwise, 2},
    {Collective::alltoall, "modified_bruck", alltoall::bruck, 3},
    // It limits its open requests only if asked to, and a classic rules file cannot ask.
    {Collective::alltoall, "linear_sync", alltoall::linear, 4},
    {Collective::alltoall, "two_proc", alltoall::pairwise, 5},

    {Collective::reduce_scatter, "non-overlapping", reduce_then_scatter, 1},
    {Collective::reduce_scatter, "recursive_halving", reduce_scatter::recursive_halving, 2},
    {Collective::reduce_scatter, "ring", reduce_scatter::ring, 3},
    {Collective::reduce_scatter, "butterfly", reduce_scatter::butterfly, 4},

    {Collective::gather, "basic_linear", gather::linear, 1},
    {Collective::gather, "binomial", gather::binomial, 2},
    {Collective::gather, "linear_sync", gather::linear_sync, 3},

    {Collective::scatter, "basic_linear", scatter::linear, 1},
    {Collective::scatter, "binomial", scatter::binomial, 2},
    {Collective::scatter, "linear_nb", scatter::linear_nonblocking, 3},

    {Collective::barrier, "linear", barrier::linear, 1},
    {Collective::barrier, "double_ring", barrier::double_ring, 2},
    {Collective::barrier, "recursive_doubling", barrier::recursive_doubling, 3},
    {Collective::barrier, "bruck", barrier::bruck, 4},
    {Collective::barrier, "two_proc", barrier::bruck, 5},
    {Collective::barrier, "tree", barrier::tree, 6},

    // New in 5.0.
    {Collective::allgather, "sparbit", allgather::sparbit, 7},
});

}  // namespace

std::span<const Algorithm> algorithms(int major_version) {
  return std::span(version_5_0).first(version_5_0.size() - (major_version == 4 ? 1 : 0));
}

}  // namespace sadvise::openmpi
