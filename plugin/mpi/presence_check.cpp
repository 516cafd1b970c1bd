// A two-phase commit on a binary tree. A rank sends a request to its children, and votes to its parent once
// it has the parent's request and all its children's votes. Until it has voted it may time out, since rank 0
// then lacks a vote too and decides no. After voting it waits without a limit: its parent has this library,
// so a decision will come.

#include "plugin/mpi/presence_check.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "plugin/mpi/clock.hpp"

namespace sadvise::preload {
namespace {

/// Ranks leave MPI_Init at about the same time. If one is later than this, the step just runs without the
/// preload.
constexpr std::int64_t timeout_nanoseconds = 5'000'000'000;
constexpr std::int64_t never = INT64_MAX;

enum class Phase { request, vote, decision };

/// One byte to or from a rank that may not be listening, and may be receiving from anybody with any tag.
///
/// Open MPI keeps negative tags from MPI_ANY_TAG, for its collectives, and leaves -2 to -6 unused. In MPICH,
/// a partitioned message matches only a partitioned receive, which has no wildcards.
class Message {
 public:
  void send(const Mpi& mpi, Phase phase, int peer, bool value = true) {
    value_ = value;
    start(mpi, phase, peer, /*is_send=*/true);
  }
  void receive(const Mpi& mpi, Phase phase, int peer) { start(mpi, phase, peer, /*is_send=*/false); }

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
  void start(const Mpi& mpi, Phase phase, int peer, bool is_send) {
    if (mpi.checks_arguments != nullptr) {
      const int tag = -4 - static_cast<int>(phase);
      const bool checked = std::exchange(*mpi.checks_arguments, false);
      is_open_ = (is_send ? mpi.isend(&value_, 1, mpi.byte, peer, tag, mpi.world, &request_)
                          : mpi.irecv(&value_, 1, mpi.byte, peer, tag, mpi.world, &request_)) == 0;
      *mpi.checks_arguments = checked;
    } else {
      // Far from the small and the round numbers that programs choose.
      const int tag = 31'873 + static_cast<int>(phase);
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
  Message request;
  Message vote;
  Message decision;
  bool has_voted = false;
};

}  // namespace

Presence check_presence(const Mpi& mpi) {
  if (mpi.checks_arguments == nullptr && !mpi.has_partitions) return Presence::unknown;
  // A message that nobody takes stays open for good, since not all of them can be cancelled.
  static constinit Link parent;
  static constinit std::array<Link, 2> storage;
  int rank = 0;
  int size = 0;
  mpi.comm_rank(mpi.world, &rank);
  mpi.comm_size(mpi.world, &size);
  const std::int64_t deadline = now_nanoseconds() + timeout_nanoseconds;

  int next_child = 2 * rank + 1;
  const std::span<Link> children(storage.data(), std::clamp(size - next_child, 0, 2));
  for (Link& child : children) {
    child.peer = next_child++;
    child.vote.receive(mpi, Phase::vote, child.peer);
    child.request.send(mpi, Phase::request, child.peer);
  }
  parent.peer = (rank - 1) / 2;
  if (rank > 0) parent.request.receive(mpi, Phase::request, parent.peer);

  bool are_all_here = rank == 0 || parent.request.finish(mpi, deadline);
  for (Link& child : children) {
    child.has_voted = child.vote.finish(mpi, deadline);
    are_all_here = are_all_here && child.has_voted;
  }
  if (rank > 0 && are_all_here) {
    parent.decision.receive(mpi, Phase::decision, parent.peer);
    parent.vote.send(mpi, Phase::vote, parent.peer);
    are_all_here = parent.decision.finish(mpi, never) && parent.decision.value();
    parent.vote.finish(mpi, never);
  }

  // The decision also goes to a child whose vote came too late, since that child is waiting for it.
  for (Link& child : children) child.decision.send(mpi, Phase::decision, child.peer, are_all_here);
  for (Link& child : children) {
    if (!child.has_voted) continue;
    child.request.finish(mpi, never);
    child.decision.finish(mpi, never);
  }
  return are_all_here ? Presence::on_all_ranks : Presence::not_on_all_ranks;
}

}  // namespace sadvise::preload
