#include "models/schedules/validity.hpp"

namespace sadvise {
namespace {

/// Another algorithm adds in another order, which changes the last bits, and several assume commutativity.
bool reduces(Collective collective) {
  return collective == Collective::reduce || collective == Collective::allreduce ||
         collective == Collective::reduce_scatter;
}

bool openmpi_may_hint(const Algorithm& algorithm, Level level) {
  // It aborts on more ranks, and on two it is no different from the others.
  if (algorithm.name == "two_proc") return false;
  // 4.1 lays the received data out by the send type, which breaks a transposition even at `fast`.
  if (algorithm.name == "modified_bruck") return false;
  // In place it still goes by the send count and type: 5.0.11 crashes, or leaves blocks out.
  if (algorithm.name == "sparbit") return false;
  if (level == Level::fast) return true;
  switch (algorithm.collective) {
    case Collective::bcast:
      // These cut the buffer between elements, and ranks may count their elements differently.
      return algorithm.name != "split_binary_tree" && !algorithm.name.starts_with("scatter_");
    case Collective::allgather:
      // It ends in the default broadcast, which may be one of those.
      return algorithm.name != "linear";
    case Collective::scatter:
      // A rule reads the send type on every rank, and programs leave it unset away from the root.
      return false;
    default:
      return true;
  }
}

}  // namespace

bool may_hint(Library library, const Algorithm& algorithm, std::uint32_t segment_bytes, Level level) {
  if (algorithm.schedule == nullptr || (segment_bytes > 0 && !algorithm.segments)) return false;
  if (level == Level::exact && (segment_bytes > 0 || reduces(algorithm.collective))) return false;
  return !is_openmpi(library) || openmpi_may_hint(algorithm, level);
}

// Open MPI takes a rule's size from the send arguments, also where MPI says that they are ignored. Ranks that
// fill them in differently would run different algorithms, and hang.
bool may_vary_by_size(Library library, Collective collective, Level level) {
  if (!is_openmpi(library)) return false;
  switch (collective) {
    case Collective::gather:   // an in-place root
    case Collective::scatter:  // every rank but the root
    case Collective::barrier:
      return false;
    case Collective::allgather:  // every rank, in place
      return level == Level::fast;
    default:
      // In place, every alltoall algorithm hands over to the same one, so ranks cannot disagree.
      return true;
  }
}

}  // namespace sadvise
