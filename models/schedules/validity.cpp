#include "models/schedules/validity.hpp"

namespace sadvise {
namespace {

bool is_broken(Library library, const Algorithm& algorithm) {
  // MPICH 4.0 keeps the scatter's sizes in an int, and aborts a broadcast of a few GiB. 4.1 mends that.
  if (library == Library::mpich_4_0) return algorithm.name.starts_with("scatter_");
  if (!is_openmpi(library)) return false;
  // It aborts on more ranks, and on two it is no different from the others.
  if (algorithm.name == "two_proc") return true;
  // 4.1 lays the received data out by the send type, which breaks a transposition.
  if (algorithm.name == "modified_bruck") return true;
  // In place it still goes by the send count and type: 5.0.11 crashes, or leaves blocks out.
  return algorithm.name == "sparbit";
}

}  // namespace

bool may_hint(Library library, const Algorithm& algorithm, std::uint32_t segment_bytes, Level level) {
  if (algorithm.schedule == nullptr || (segment_bytes > 0 && !algorithm.segments)) return false;
  return level == Level::fast && !is_broken(library, algorithm);
}

// The numbers are those of Open MPI 3.1.6, which aborts a call whose rule has a higher one.
bool is_known_to_every_release(Library library, const Algorithm& algorithm) {
  // Releases and derivatives of MPICH add and drop names, and an unknown one aborts MPI_Init.
  if (!is_openmpi(library)) return false;
  switch (algorithm.collective) {
    case Collective::bcast:
    case Collective::reduce:
    case Collective::allgather:
    case Collective::barrier:
      return algorithm.number <= 6;
    case Collective::allreduce:
    case Collective::alltoall:
      return algorithm.number <= 5;
    case Collective::reduce_scatter:
    case Collective::gather:
      return algorithm.number <= 3;
    default:
      return algorithm.number <= 2;
  }
}

// Open MPI takes a rule's size from the send arguments, also where MPI says that they are ignored. Ranks that
// fill them in differently would run different algorithms, and hang.
bool may_vary_by_size(Library library, Collective collective) {
  if (!is_openmpi(library)) return false;
  switch (collective) {
    case Collective::gather:   // an in-place root
    case Collective::scatter:  // every rank but the root
    case Collective::barrier:
      return false;
    default:
      return true;
  }
}

}  // namespace sadvise
