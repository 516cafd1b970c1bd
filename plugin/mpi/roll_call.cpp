// A two-phase commit on a binary tree. A rank calls its children, and answers its parent's call once all of
// them have answered. Until then it may give up, since rank 0 then lacks an answer too. After that it knows
// that its parent has the library, so a verdict will come.

#include "plugin/mpi/roll_call.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "plugin/mpi/clock.hpp"

namespace sadvise::preload {
namespace {

/// Ranks leave MPI_Init together. One that is later than this only costs the step its preload.
constexpr std::int64_t patience_nanoseconds = 5'000'000'000;
constexpr std::int64_t never = INT64_MAX;

enum class Word { call, answer, verdict };

/// One byte to or from a rank that may not be listening, and may be receiving from anybody with any tag.
///
/// Open MPI keeps negative tags from MPI_ANY_TAG, for its collectives, and leaves -2 to -6 unused. In MPICH,
/// a partitioned message matches only a partitioned receive, which has no wildcards.
class Message {
 public:
  void send(const Mpi& mpi, Word word, int peer, bool value = true) {
    value_ = value;
    start(mpi, word, peer, /*is_send=*/true);
  }
  void receive(const Mpi& mpi, Word word, int peer) { start(mpi, word, peer, /*is_send=*/false); }

  /// Returns whether it got through by then.
  bool finish(const Mpi& mpi, std::int64_t deadline) {
    int is_done = 0;
    while (is_open_ && mpi.test(&request_, &is_done, mpi.no_status) == 0 && is_done == 0 &&
           now_nanoseconds() < deadline)
      sched_yield();
    if (is_done == 0) return false;
    is_open_ = false;
    if (mpi.checks_arguments == nullptr) mpi.request_free(&request_);
    return true;
  }

  bool value() const { return value_; }

 private:
  void start(const Mpi& mpi, Word word, int peer, bool is_send) {
    if (mpi.checks_arguments != nullptr) {
      const int tag = -4 - static_cast<int>(word);
      const bool checked = std::exchange(*mpi.checks_arguments, false);
      is_open_ = (is_send ? mpi.isend(&value_, 1, mpi.byte, peer, tag, mpi.world, &request_)
                          : mpi.irecv(&value_, 1, mpi.byte, peer, tag, mpi.world, &request_)) == 0;
      *mpi.checks_arguments = checked;
    } else if (mpi.has_partitions) {
      // Far from the small and the round numbers that programs choose.
      const int tag = 31'873 + static_cast<int>(word);
      const auto prepare = is_send ? mpi.psend_init : mpi.precv_init;
      is_open_ = prepare(&value_, 1, 1, mpi.byte, peer, tag, mpi.world, mpi.no_info, &request_) == 0 &&
                 mpi.start(&request_) == 0 && (!is_send || mpi.pready(0, request_) == 0);
    }
  }

  Handle request_ = 0;
  bool is_open_ = false;
  bool value_ = false;
};

struct Link {
  int peer = 0;
  Message call;
  Message answer;
  Message verdict;
  bool has_answered = false;
};

}  // namespace

bool all_ranks_answer(const Mpi& mpi) {
  // A message that nobody takes stays open for good, since not all of them can be cancelled.
  static constinit Link parent;
  static constinit std::array<Link, 2> room;
  int rank = 0;
  int size = 0;
  mpi.comm_rank(mpi.world, &rank);
  mpi.comm_size(mpi.world, &size);
  const std::int64_t deadline = now_nanoseconds() + patience_nanoseconds;

  int next_child = 2 * rank + 1;
  const std::span<Link> children(room.data(), std::clamp(size - next_child, 0, 2));
  for (Link& child : children) {
    child.peer = next_child++;
    child.answer.receive(mpi, Word::answer, child.peer);
    child.call.send(mpi, Word::call, child.peer);
  }
  parent.peer = (rank - 1) / 2;
  if (rank > 0) parent.call.receive(mpi, Word::call, parent.peer);

  bool are_all_here = rank == 0 || parent.call.finish(mpi, deadline);
  for (Link& child : children) {
    child.has_answered = child.answer.finish(mpi, deadline);
    are_all_here = are_all_here && child.has_answered;
  }
  if (rank > 0 && are_all_here) {
    parent.verdict.receive(mpi, Word::verdict, parent.peer);
    parent.answer.send(mpi, Word::answer, parent.peer);
    are_all_here = parent.verdict.finish(mpi, never) && parent.verdict.value();
    parent.answer.finish(mpi, never);
  }

  // A child whose answer is late waits for this too.
  for (Link& child : children) child.verdict.send(mpi, Word::verdict, child.peer, are_all_here);
  for (Link& child : children) {
    if (!child.has_answered) continue;
    child.call.finish(mpi, never);
    child.verdict.finish(mpi, never);
  }
  return are_all_here;
}

}  // namespace sadvise::preload
