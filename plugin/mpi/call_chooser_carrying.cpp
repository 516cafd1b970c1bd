// How a CallChooser gives one call to a schedule, once the ranks have agreed that it is safe.

#include <algorithm>

#include "plugin/mpi/call_chooser.hpp"
#include "plugin/mpi/clock.hpp"

namespace sadvise::preload {
namespace {

/// A class whose calls some rank could not take part in, this many times in a row, stays with the library.
constexpr int max_refusals = 3;

/// A vote holds up ranks that could have left a call with a root early, which no trial shows. A class stays
/// with the library if, again and again, that wait is this many times as long as the schedule.
constexpr std::int64_t long_wait_ratio = 2;
constexpr int max_costly_votes = 3;
/// A schedule may hold them up as long. Where calls need no vote, the first ones have one all the same, to
/// find waits that are too long to bear until the trial.
constexpr std::int64_t max_untried_wait_nanoseconds = 10'000'000;
/// The survey may have taken the first call's wait, and a vote shares the waits of the one before it.
constexpr int votes_for_waits = 3;

}  // namespace

/// Without a GPU, any rank of a legal call can take part up to max_staged_bytes. The vote on a class's first
/// call spares a program in which one rank's own counts do not match, in a way that the library happens to
/// bear.
bool CallChooser::needs_vote(const CallClass& kind, const CollectiveCall& call) const {
  const std::uint64_t least_bytes = call.has_root() ? max_staged_bytes + 1 : min_voted_bytes;
  return !kind.is_vetted || process_.may_reach_gpu || static_cast<std::uint64_t>(call.bytes) >= least_bytes;
}

bool CallChooser::wins_vote(CallClass& kind, Obstacle obstacle) {
  if (kind.is_eager) {
    has_due_agreement_ = kind.has_due_vote = true;
    if (obstacle != Obstacle::none) kind.has_objection = true;
    return false;
  }
  const Votes votes = greatest_of({obstacle != Obstacle::none ? 1 : 0, kind.has_waited_long ? 1 : 0});
  const bool is_refused = votes[0] != 0;
  kind.refusals = is_refused ? kind.refusals + 1 : 0;
  kind.costly_votes = votes[1] != 0 ? kind.costly_votes + 1 : 0;
  if (kind.refusals == max_refusals || kind.costly_votes == max_costly_votes) kind.trial.give_up();
  if (is_refused) {
    kind.has_odd_times = true;
    return false;
  }
  kind.is_vetted = true;
  if (kind.won_votes < votes_for_waits) ++kind.won_votes;
  return true;
}

bool CallChooser::is_long_wait(const CallClass& kind, const CollectiveCall& call,
                               std::int64_t wait_nanoseconds, std::int64_t schedule_nanoseconds) const {
  return wait_nanoseconds > long_wait_ratio * schedule_nanoseconds &&
         (needs_vote(kind, call) || wait_nanoseconds > max_untried_wait_nanoseconds);
}

bool CallChooser::suits(const CallCandidate& candidate, const CallClass& kind,
                        const CollectiveCall& call) const {
  const std::int64_t members = candidate.by_node ? layout_.nodes() : size_;
  if (!can_carry(call.collective, candidate, call.bytes) ||
      (is_flat(candidate.method) && members > process_.max_connections))
    return false;
  if (call.collective == Collective::allgather && candidate.by_node && !layout_.has_consecutive_ranks())
    return false;
  if (!kind.is_eager) return true;
  // An eager call must not wait, so nothing keeps its senders from running ahead of a rank that then has to
  // keep all their messages.
  const bool would_wait =
      candidate.method == Method::linear_sync || (kind.is_vetted && needs_vote(kind, call));
  return !would_wait && eager_bytes_ < max_staged_bytes;
}

/// Keeps a sender within about max_staged_bytes of its receiver, in one large call and over a series of
/// calls.
std::uintptr_t CallChooser::synchronous_stride_for(const CallCandidate& candidate, const CallClass& kind,
                                                   const CollectiveCall& call) {
  if (kind.is_eager || (!call.has_root() && candidate.segment_bytes == 0)) return 0;
  bytes_since_synchronous_send_ += call.bytes;
  if (bytes_since_synchronous_send_ < max_staged_bytes) return 0;
  bytes_since_synchronous_send_ = 0;
  return candidate.segment_bytes == 0 ? 1 : std::min<std::uintptr_t>(call.bytes, max_staged_bytes);
}

int CallChooser::carry_by(int option, CallClass& kind, const CollectiveCall& call, const LibraryCall& library,
                          bool is_timed) {
  if (option == Trial::library) return library();
  const CallCandidate& candidate = kind.rule->candidates[option - 1];
  if (!suits(candidate, kind, call)) {
    kind.has_odd_times = true;
    return library();
  }
  if (kind.is_eager) eager_bytes_ += call.bytes;

  const bool looks_for_waits = call.has_root() && !kind.is_eager && kind.rule->use != RuleUse::always;
  const bool is_voted = needs_vote(kind, call) ||
                        (looks_for_waits && (kind.won_votes < votes_for_waits || kind.costly_votes > 0));
  const DeviceCheck voted_check = process_.may_reach_gpu ? DeviceCheck::strict : DeviceCheck::usual;
  Channel channel{mpi_, process_.own_world, addresses_.begin(), rank_,
                  synchronous_stride_for(candidate, kind, call)};
  Replacement replacement(channel, layout_, call, candidate, is_voted ? voted_check : DeviceCheck::none,
                          kind.must_keep_order);
  const Obstacle obstacle = replacement.obstacle();
  const std::int64_t came_at = is_voted ? now_nanoseconds() : 0;
  if (is_voted && !wins_vote(kind, obstacle)) return library();
  const std::int64_t voted_at = is_voted ? now_nanoseconds() : 0;

  if (obstacle == Obstacle::no_memory) channel.failure = internal_error;
  const bool is_carried =
      obstacle == Obstacle::no_memory || (obstacle == Obstacle::none && replacement.run());
  if (!is_carried || replacement.is_packed()) kind.has_odd_times = true;
  if (!is_carried) return library();
  kind.has_waited_long = is_voted && looks_for_waits && may_leave_early(call) &&
                         is_long_wait(kind, call, voted_at - came_at, now_nanoseconds() - voted_at);

  if (channel.failure != 0) mpi_.comm_call_errhandler(comm_, channel.failure);
  const std::size_t schedule = find_own_schedule(call.collective, candidate.method) - own_schedules.data();
  if (!is_timed)
    process_.carried_calls[schedule][candidate.by_node ? 1 : 0].fetch_add(1, std::memory_order_relaxed);
  return channel.failure;
}

}  // namespace sadvise::preload
