#include <bit>

#include "models/schedules/mpich.hpp"

// The thresholds of maint/tuning/coll/mpir/generic.json and ch4/generic.json.

namespace sadvise::mpich {
namespace {

std::string_view bcast_choice(const Call& call) {
  if (call.ranks < 8 || call.bytes <= 12288) return "binomial";
  if (std::has_single_bit(call.ranks) && call.bytes <= 524288) return "scatter_recursive_doubling_allgather";
  return "scatter_ring_allgather";
}

std::string_view allgather_choice(const Call& call) {
  if (std::has_single_bit(call.ranks)) return call.bytes < 524288 ? "recursive_doubling" : "ring";
  return call.bytes < 81920 ? "brucks" : "ring";
}

std::string_view alltoall_choice(const Call& call) {
  if (call.ranks >= 8 && call.block_bytes() <= 256) return "brucks";
  return call.block_bytes() <= 32768 ? "scattered" : "pairwise";
}

std::string_view name_of_choice(Library library, Collective collective, const Call& call) {
  const bool few_elements = call.elements() < std::bit_floor(call.ranks);
  switch (collective) {
    case Collective::bcast:
      return bcast_choice(call);
    case Collective::reduce:
      return call.bytes <= 2048 || few_elements ? "binomial" : "reduce_scatter_gather";
    case Collective::allreduce:
      return call.bytes <= 8 || few_elements ? "recursive_doubling" : "reduce_scatter_allgather";
    case Collective::allgather:
      return allgather_choice(call);
    case Collective::alltoall:
      return alltoall_choice(call);
    case Collective::reduce_scatter:
      return call.bytes < 524288 ? "recursive_halving" : "pairwise";
    case Collective::barrier:
      return library == Library::mpich_4_0 ? "dissemination" : "k_dissemination";
    default:
      return "binomial";
  }
}

}  // namespace

const Algorithm& own_choice(Library library, Collective collective, const Call& call) {
  return parse_algorithm(library, collective, name_of_choice(library, collective, call));
}

bool works_in_layers(Collective collective, const Call& call) {
  if (collective != Collective::bcast) return !has_blocks(collective);
  return call.ranks < 8 || call.bytes < (std::has_single_bit(call.ranks) ? 524288 : 12288);
}

}  // namespace sadvise::mpich
