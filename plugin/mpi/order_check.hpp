#pragma once

#include "plugin/mpi/replacement.hpp"

namespace sadvise::preload {

/// Whether the call is a floating-point allreduce of sums, of a size that an OrderCheck can judge.
bool can_check_order(const CollectiveCall& call);

/// How often an OrderCheck repeats it.
int calls_to_check_order(const CollectiveCall& call);

/// Tests whether a candidate adds a call's numbers in the library's order. Both sum random numbers of the
/// call's count and type, on its communicator. The program's own could be ones that any order sums alike.
class OrderCheck {
 public:
  /// All the arguments must outlive it.
  OrderCheck(Channel& channel, NodeLayout& layout, const CollectiveCall& call,
             const CallCandidate& candidate);

  bool is_ready() const { return !theirs_.empty() && replacement_.obstacle() == Obstacle::none; }

  /// Collective, once all ranks are ready. Says whether the results agreed on this rank.
  bool gives_same_bits();

 private:
  Channel& channel_;
  Buffer<char> ours_;
  Buffer<char> theirs_;
  CollectiveCall call_;
  Replacement replacement_;
};

}  // namespace sadvise::preload
