#include <vector>

#include "models/schedules/algorithms.hpp"
#include "models/schedules/mpich.hpp"

namespace sadvise::mpich {
namespace {

// The values of MPIR_CVAR_<COLLECTIVE>_INTRA_ALGORITHM. Any other value aborts MPI_Init.
std::vector<Algorithm> common_and(std::initializer_list<Algorithm> further) {
  std::vector<Algorithm> all{
      {Collective::bcast, "binomial", bcast::serial_binomial},
      {Collective::bcast, "scatter_recursive_doubling_allgather", bcast::scatter_bytes_allgather},
      {Collective::bcast, "scatter_ring_allgather", bcast::scatter_bytes_ring},
      {Collective::bcast, "smp"},
      {Collective::reduce, "binomial", reduce::binomial},
      {Collective::reduce, "reduce_scatter_gather", reduce::reduce_scatter_gather},
      {Collective::reduce, "smp"},
      {Collective::allreduce, "recursive_doubling", allreduce::recursive_doubling},
      {Collective::allreduce, "reduce_scatter_allgather", allreduce::reduce_scatter_allgather},
      {Collective::allreduce, "smp"},
      {Collective::allgather, "brucks", allgather::bruck},
      {Collective::allgather, "recursive_doubling", allgather::recursive_doubling},
      {Collective::allgather, "ring", allgather::ring},
      {Collective::alltoall, "brucks", alltoall::bruck},
      {Collective::alltoall, "pairwise", alltoall::pairwise},
      {Collective::alltoall, "scattered", alltoall::linear},
      {Collective::alltoall, "pairwise_sendrecv_replace"},
      {Collective::reduce_scatter, "pairwise", reduce_scatter::pairwise},
      {Collective::reduce_scatter, "recursive_halving", reduce_scatter::recursive_halving},
      {Collective::reduce_scatter, "recursive_doubling"},
      {Collective::reduce_scatter, "noncommutative"},
      {Collective::gather, "binomial", gather::binomial},
      {Collective::scatter, "binomial", scatter::binomial},
      {Collective::barrier, "smp"},
  };
  all.insert(all.end(), further);
  return all;
}

}  // namespace

std::span<const Algorithm> algorithms(Library library) {
  static const auto version_4_0 = common_and({{Collective::barrier, "dissemination", barrier::bruck}});
  static const auto version_5_0 = common_and({
      {Collective::bcast, "tree"},
      {Collective::bcast, "pipelined_tree"},
      {Collective::allreduce, "ring", allreduce::ring},
      {Collective::allreduce, "tree"},
      {Collective::allreduce, "recexch"},
      {Collective::allreduce, "k_reduce_scatter_allgather"},
      {Collective::allreduce, "recursive_multiplying"},
      {Collective::allgather, "k_brucks"},
      {Collective::allgather, "recexch_doubling"},
      {Collective::allgather, "recexch_halving"},
      {Collective::alltoall, "k_brucks"},
      {Collective::barrier, "k_dissemination", barrier::bruck},
      {Collective::barrier, "recexch"},
  });
  return library == Library::mpich_4_0 ? version_4_0 : version_5_0;
}

}  // namespace sadvise::mpich
