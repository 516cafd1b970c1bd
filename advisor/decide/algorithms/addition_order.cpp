#include "advisor/decide/algorithms/addition_order.hpp"

#include <bit>

#include "models/schedules/algorithms.hpp"

// Several algorithms share one tree of additions, the hypercube's. With r ranks beyond a power of two, the
// first 2r add in pairs; then come the partners at distance 1, 2, 4... It makes no difference whether a rank
// adds the whole vector or a part of it, nor which operand comes first.

namespace sadvise {
namespace {

bool default_adds_in_hypercube(const MpiLibrary& library, const Call& call) {
  // Two numbers have one sum.
  if (call.ranks == 2) return true;
  const Algorithm& algorithm = *library.run_of(Collective::allreduce, nullptr, call, call.ranks).algorithm;
  if (algorithm.schedule == allreduce::recursive_doubling ||
      algorithm.schedule == allreduce::reduce_scatter_allgather)
    return true;
  // With fewer elements, Open MPI falls back to adding rank by rank.
  if (algorithm.schedule == allreduce::rabenseifner) return call.elements() >= std::bit_floor(call.ranks);
  // A reduce to rank 0 and a broadcast. A full binomial tree is the hypercube's.
  return algorithm.name == "nonoverlapping" && std::has_single_bit(call.ranks) &&
         library.run_of(Collective::reduce, nullptr, call, call.ranks).algorithm->schedule ==
             reduce::binomial;
}

}  // namespace

bool adds_as_default(const PreloadAlgorithm& algorithm, const MpiLibrary& library, Rank ranks, Rank nodes,
                     std::uint64_t bytes) {
  const Call call{ranks, static_cast<double>(bytes)};
  // Inside a node, han's tree changes with the segment's size, and MPICH's after some calls.
  return algorithm.collective == Collective::allreduce && !algorithm.by_node &&
         (algorithm.method == Method::recursive_doubling || algorithm.method == Method::rabenseifner) &&
         library.is_default_known() && !library.has_layered_default(Collective::allreduce, call, nodes) &&
         default_adds_in_hypercube(library, call);
}

}  // namespace sadvise
