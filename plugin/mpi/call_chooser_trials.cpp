// How a CallChooser times a class's options among the program's calls.

#include <algorithm>

#include "plugin/mpi/call_chooser.hpp"
#include "plugin/mpi/clock.hpp"
#include "plugin/mpi/order_check.hpp"

namespace sadvise::preload {
namespace {

/// Trials of candidates that are not expected to win may cost this share of the run so far.
constexpr double trial_budget = 0.0075;

}  // namespace

int CallChooser::carry_in_trial(CallClass& kind, const CollectiveCall& call, const LibraryCall& library) {
  CallClass::Batch& batch = kind.batch;
  if (batch.calls_left == 0 && kind.is_eager) has_due_agreement_ = kind.has_due_batch = true;
  if (batch.calls_left == 0 && (kind.is_eager || !start_batch(kind, call)))
    return carry_by(kind.trial.choice(), kind, call, library);
  const int option = kind.trial.next_option();
  const std::int64_t started_at = now_nanoseconds();
  const int code = carry_by(option, kind, call, library, /*is_timed=*/true);
  batch.nanoseconds += std::max<std::int64_t>(now_nanoseconds() - started_at, 1);
  if (batch.first_call_nanoseconds == 0) batch.first_call_nanoseconds = batch.nanoseconds;
  if (--batch.calls_left > 0) return code;

  if (option == Trial::library) {
    kind.librarys_nanoseconds = batch.nanoseconds;
    return code;
  }
  const auto lost = batch.nanoseconds - static_cast<std::int64_t>(kind.trial.least_time_of(Trial::library));
  // A candidate that is faster pays for the rest of its trial.
  process_.lost_nanoseconds += lost;
  // Its ranks have come as they always do, so their times hold their waits.
  if (kind.is_eager)
    batch.delay_nanoseconds = std::max<std::int64_t>(batch.nanoseconds - kind.librarys_nanoseconds, 0);
  return code;
}

/// One allreduce shares the times of the last batch, and starts the next on all ranks at once. Returns false
/// if there is none for now.
///
/// A schedule may make ranks wait for a late one that the library would have let go, and a batch that starts
/// at once cannot show that. So a candidate is charged the longest delay beside its time.
bool CallChooser::start_batch(CallClass& kind, const CollectiveCall& call) {
  Trial& trial = kind.trial;
  const std::int64_t started_at = now_nanoseconds();
  const auto [slowest, slowest_first, longest_delay, is_too_dear] =
      greatest_of({kind.batch.nanoseconds, kind.batch.first_call_nanoseconds, kind.batch.delay_nanoseconds,
                   is_over_budget(kind, call) ? 1 : 0});
  const std::int64_t waited = now_nanoseconds() - started_at;
  kind.batch = {};
  // A large call without a root would have waited for the other ranks anyway.
  const bool costs_a_wait = trial.calls_per_batch() > 1 && !kind.is_eager;
  if (costs_a_wait || may_leave_early(call)) process_.lost_nanoseconds += waited;
  if (slowest > 0) trial.add_time(slowest + longest_delay, slowest_first);
  if (!trial.is_timing()) {
    keep_times(kind, call);
    return false;
  }

  const int option = trial.next_option();
  if (is_too_dear != 0 && (option != Trial::library || costs_a_wait)) {
    trial.postpone();
    return false;
  }
  if (option != Trial::library && kind.must_keep_order && (kind.keeps_order >> option & 1U) == 0) {
    const std::int64_t checked_from = now_nanoseconds();
    const bool is_same = adds_in_librarys_order(call, kind.rule->candidates[option - 1]);
    process_.lost_nanoseconds += now_nanoseconds() - checked_from;
    if (is_same) {
      kind.keeps_order |= 1U << option;
    } else {
      trial.rule_out_next();
    }
    return false;
  }
  kind.batch.calls_left = trial.calls_per_batch();
  if (option != Trial::library && may_leave_early(call)) kind.batch.delay_nanoseconds = waited;
  return true;
}

bool CallChooser::is_over_budget(const CallClass& kind, const CollectiveCall& call) const {
  // A candidate is taken to lose a quarter of a batch's time. A check of its order makes each call twice.
  const double batches_at_stake = kind.must_keep_order && kind.keeps_order == 0
                                      ? 2.0 * calls_to_check_order(call) / kind.trial.calls_per_batch()
                                      : 0.25;
  const double batch_nanoseconds =
      std::max<double>(kind.trial.least_time_of(Trial::library), static_cast<double>(kind.batch.nanoseconds));
  return kind.has_budget &&
         static_cast<double>(process_.lost_nanoseconds) + batches_at_stake * batch_nanoseconds >
             trial_budget * static_cast<double>(now_nanoseconds() - process_.started_at);
}

bool CallChooser::adds_in_librarys_order(const CollectiveCall& call, const CallCandidate& candidate) {
  Channel channel{mpi_, process_.own_world, addresses_.begin(), rank_};
  OrderCheck check(channel, layout_, call, candidate);
  return all_ranks_can(check.is_ready()) && all_ranks_can(check.gives_same_bits());
}

/// Only for calls that the daemon can price: from root 0, on all ranks in their own order, equally many a
/// node.
void CallChooser::keep_times(const CallClass& kind, const CollectiveCall& call) {
  if (rank_ != 0 || size_ != process_.world_size || size_ % layout_.nodes() != 0 || !has_priced_layout() ||
      kind.has_odd_times || call.root != 0)
    return;
  for (int option = 0; option <= kind.rule->candidate_count; ++option) {
    const std::span<const float> times = kind.trial.times_of(option);
    const std::size_t place = times.empty() ? SIZE_MAX : process_.trial_count++;
    if (place >= process_.trials.size()) continue;
    process_.trials[place] = {kind.collective,
                              option == Trial::library ? nullptr : &kind.rule->candidates[option - 1],
                              call.bytes, layout_.nodes(), times.size()};
    std::ranges::copy(times, process_.trials[place].nanoseconds.begin());
  }
}

}  // namespace sadvise::preload
