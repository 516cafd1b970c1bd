#include "plugin/mpi/call_chooser.hpp"

#include <algorithm>
#include <bit>

#include "plugin/mpi/clock.hpp"
#include "plugin/mpi/order_check.hpp"

namespace sadvise::preload {
namespace {

/// Further classes go to the library. Those of one exact size may take only the first part of the room.
constexpr std::size_t max_classes = 192;
constexpr std::size_t max_classes_before_exact = 96;

/// A survey costs three small collectives, so a communicator must first have moved this much. Each call
/// counts as at least `min_counted_bytes`.
constexpr std::int64_t min_bytes_before_survey = 256 << 10;
constexpr std::int64_t min_counted_bytes = 512;
/// Open MPI searches the whole world for each member, and a step of that takes as long as sending this much.
constexpr std::int64_t bytes_per_search_step = 16;

/// Once the library has carried this many calls of a class, either its count is full, or it does not count
/// them. Replacing the further ones then changes nothing.
constexpr int calls_counted_by_mpich = 5;

/// A class whose calls some rank could not take part in, this many times in a row, stays with the library.
constexpr int max_refusals = 3;

/// Open MPI's limit over TCP. Those of most other networks are lower.
constexpr std::int64_t max_eager_bytes = 64 << 10;

/// A vote holds up ranks that could have left a call with a root early, which no trial shows. A class stays
/// with the library if, again and again, that wait is this many times as long as the schedule.
constexpr std::int64_t long_wait_ratio = 2;
constexpr int max_costly_votes = 3;

/// Trials of candidates that are not expected to win may cost this share of the run so far.
constexpr double trial_budget = 0.005;

/// A trial times calls that start together, and the program's do not. A collective that an adapter or a
/// switch carries gains more from that, so it is given up only for a wide margin.
constexpr float min_speedup = 1.1F;
constexpr float min_speedup_over_offload = 1.25F;

/// A quarter of a doubling.
Bounds sizes_near(std::uint64_t bytes) {
  const std::uint64_t width = std::max<std::uint64_t>(std::bit_floor(bytes) / 4, 1);
  return {bytes / width * width, bytes / width * width + width - 1};
}

}  // namespace

int CallChooser::carry(const CollectiveCall& call, const LibraryCall& library) {
  if (has_due_agreement_ && call.waits_for_all()) {
    reach_due_agreements(call);
    if (!may_replace(call)) return library();
  }
  if (process_.may_reach_gpu && static_cast<std::uint64_t>(call.bytes) < min_bytes_beside_gpus)
    return library();
  if (state_ == State::unsurveyed && !is_worth_a_survey(call)) return library();
  const UsedRegions used(mpi_, call, rank_);
  const bool may_lose_types = process_.has_threads && call.operands == Operands::data;
  const TypeHold out_type(mpi_, may_lose_types ? used.out : nullptr);
  const TypeHold in_type(mpi_, may_lose_types ? used.in : nullptr);

  if (state_ == State::unsurveyed) survey();
  CallClass* const kind = state_ == State::serving ? class_of(call) : nullptr;
  if (kind == nullptr) return library();
  if (kind->calls_owed_to_library > 0) {
    --kind->calls_owed_to_library;
    return library();
  }
  if (kind->trial.count_call()) return carry_in_trial(*kind, call, library);
  return kind->trial.choice() == Trial::library ? library()
                                                : carry_by(kind->trial.choice(), *kind, call, library);
}

/// A schedule leaves no message under way to a rank that has returned from it, so the tag is free at once.
void CallChooser::close() {
  state_ = State::declined;
  has_due_agreement_ = false;
  if (tag_) process_.tags.give_back(*tag_);
  tag_.reset();
  addresses_ = {};
  classes_ = {};
  layout_.release();
}

CallChooser::Votes CallChooser::greatest_of(const Votes& own) const {
  Votes greatest{1, 1, 1};
  mpi_.find_greatest(own.data(), greatest.data(), static_cast<int>(own.size()), comm_, may_change_tree());
  return greatest;
}

/// Two ranks of a node have only one way to add.
bool CallChooser::may_change_tree() const {
  return mpi_.counts_first_calls &&
         (state_ == State::unsurveyed || static_cast<int>(layout_.nodes()) + 2 <= size_);
}

bool CallChooser::is_eager(const CollectiveCall& call) const {
  return call.has_root() && call.bytes / (has_blocks(call.collective) ? size_ : 1) <= max_eager_bytes;
}

void CallChooser::reach_due_agreements(const CollectiveCall& call) {
  has_due_agreement_ = false;
  if (state_ == State::unsurveyed) return survey();
  for (CallClass& kind : std::span(classes_.begin(), class_count_)) {
    if (std::exchange(kind.has_due_vote, false)) {
      kind.is_vetted = all_ranks_can(!kind.has_objection);
      if (!kind.is_vetted) kind.trial.give_up();
    }
    if (std::exchange(kind.has_due_batch, false) && kind.trial.is_timing()) start_batch(kind, call);
  }
}

/// Says whether to make it in this call.
bool CallChooser::is_worth_a_survey(const CollectiveCall& call) {
  if (process_.rules.may_always_replace(call.collective, *call.operands, call.bytes)) return true;
  bytes_before_survey_ += std::max(call.bytes, min_counted_bytes);
  const std::int64_t search_steps = comm_ == mpi_.world ? 0 : std::int64_t{size_} * process_.world_size;
  if (bytes_before_survey_ < std::max(min_bytes_before_survey, search_steps * bytes_per_search_step))
    return false;
  has_due_agreement_ = is_eager(call);
  return !has_due_agreement_;
}

/// Whether all members are in our MPI_COMM_WORLD. A process from another launch may not have this library. If
/// there is one, every member sees a process from outside its own world, so all get the same answer.
bool CallChooser::is_within_world() const {
  if (comm_ == mpi_.world) return true;
  Handle group = 0;
  mpi_.comm_group(comm_, &group);
  int in_world = 0;
  for (int rank = 0; rank < size_ && in_world >= 0; ++rank)
    mpi_.group_translate_ranks(group, 1, &rank, process_.world_group, &in_world);
  mpi_.group_free(&group);
  return in_world >= 0;
}

/// Finds out, collectively, where the members are and how to reach them.
void CallChooser::survey() {
  has_due_agreement_ = false;
  if (!is_within_world()) return close();
  tag_ = process_.tags.take();
  addresses_ = Buffer<Address>(size_);
  classes_ = Buffer<CallClass>::uninitialised(max_classes);
  if (!all_ranks_can(tag_ && !addresses_.empty() && !classes_.empty() && layout_.reserve(size_)))
    return close();
  layout_.discover_layout(mpi_, comm_, rank_);
  if (!process_.rules.serves(layout_.nodes(), size_)) return close();

  Address own{.tag = tag_.value_or(0)};
  mpi_.comm_rank(mpi_.world, &own.world_rank);
  mpi_.share_with_all(own, addresses_.begin(), comm_);
  state_ = State::serving;
}

CallChooser::CallClass* CallChooser::class_of(const CollectiveCall& call) {
  CallClass*& last = last_class_[static_cast<std::size_t>(call.collective)];
  if (last != nullptr && last->holds(call)) return last;
  std::size_t index = 0;
  while (index < class_count_ && !classes_[index].holds(call)) ++index;
  if (index == class_count_) {
    if (class_count_ == max_classes) return nullptr;
    classes_[index] = new_class_for(call);
    // Without room for each exact size, all the sizes near it go to the library.
    if (classes_[index].must_keep_order && class_count_ >= max_classes_before_exact) {
      classes_[index].bytes = sizes_near(call.bytes);
      classes_[index].trial.give_up();
    }
    ++class_count_;
  }
  return last = &classes_[index];
}

CallChooser::CallClass CallChooser::new_class_for(const CollectiveCall& call) const {
  const auto [rule, sizes] =
      process_.rules.find(call.collective, *call.operands, layout_.nodes(), size_, call.bytes);
  CallClass kind{call.collective, *call.operands, call.number_format(), sizes, rule};
  if (rule == nullptr) return kind;
  const bool is_floating = call.operands == Operands::floats;
  const bool is_fixed = rule->use == RuleUse::always;
  if (is_floating && is_fixed && process_.offloads_collectives) return kind;

  if (!is_fixed) {
    const Bounds near = sizes_near(call.bytes);
    kind.bytes = {std::max(sizes.min, near.min), std::min(sizes.max, near.max)};
    if (is_floating && (!can_check_order(call) || may_change_tree())) return kind;
    kind.has_odd_times = kind.is_eager = is_eager(call);
    if (may_change_tree()) kind.calls_owed_to_library = calls_counted_by_mpich;
    // The library's order of additions depends on the very count.
    kind.must_keep_order = is_floating;
    if (is_floating) kind.bytes.min = kind.bytes.max = call.bytes;
  }
  kind.has_budget = rule->use == RuleUse::if_confirmed || process_.offloads_collectives ||
                    (kind.must_keep_order && calls_to_check_order(call) > 1);
  kind.trial = Trial({.candidates = (2U << rule->candidate_count) - 2,
                      .is_trusted = !kind.has_budget && !kind.must_keep_order,
                      .is_fixed = is_fixed,
                      .min_speedup = process_.offloads_collectives ? min_speedup_over_offload : min_speedup,
                      .bytes = call.bytes});
  return kind;
}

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
  const auto lost = batch.nanoseconds - static_cast<std::int64_t>(kind.trial.least_time_of(Trial::library));
  if (--batch.calls_left == 0 && option != Trial::library && lost > 0) process_.lost_nanoseconds += lost;
  return code;
}

/// One allreduce shares the times of the last batch, and starts the next on all ranks at once. Returns false
/// if there is none for now.
bool CallChooser::start_batch(CallClass& kind, const CollectiveCall& call) {
  Trial& trial = kind.trial;
  const std::int64_t started_at = now_nanoseconds();
  const auto [slowest, slowest_first, is_too_dear] = greatest_of(
      {kind.batch.nanoseconds, kind.batch.first_call_nanoseconds, is_over_budget(kind, call) ? 1 : 0});
  kind.batch = {};
  // A large call would have waited for the other ranks anyway.
  const bool costs_a_wait = trial.calls_per_batch() > 1 && !kind.is_eager;
  if (costs_a_wait) process_.lost_nanoseconds += now_nanoseconds() - started_at;
  if (slowest > 0) trial.add_time(slowest, slowest_first);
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
    is_same ? void(kind.keeps_order |= 1U << option) : trial.rule_out_next();
    return false;
  }
  kind.batch.calls_left = trial.calls_per_batch();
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
  if (rank_ != 0 || size_ != process_.world_size || size_ % layout_.nodes() != 0 ||
      !layout_.has_consecutive_ranks() || !std::ranges::is_sorted(addresses_, {}, &Address::world_rank) ||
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
  (is_refused ? kind.has_odd_times : kind.is_vetted) = true;
  return !is_refused;
}

/// Keeps a sender within about max_staged_bytes of its receiver, in one large call and over a series of
/// calls.
std::uintptr_t CallChooser::synchronous_stride_for(const CollectiveCall& call,
                                                   const CallCandidate& candidate) {
  if (candidate.segment_bytes == 0 || is_eager(call)) return 0;
  bytes_since_synchronous_send_ += call.bytes;
  if (bytes_since_synchronous_send_ < max_staged_bytes) return 0;
  bytes_since_synchronous_send_ = 0;
  return std::min<std::uintptr_t>(call.bytes, max_staged_bytes);
}

int CallChooser::carry_by(int option, CallClass& kind, const CollectiveCall& call, const LibraryCall& library,
                          bool is_timed) {
  if (option == Trial::library) return library();
  const CallCandidate& candidate = kind.rule->candidates[option - 1];
  const bool is_voted = needs_vote(kind, call);
  const bool would_wait = candidate.method == Method::linear_sync || (is_voted && kind.is_vetted);
  if (!can_carry(call.collective, candidate, call.bytes) || (kind.is_eager && would_wait)) {
    kind.has_odd_times = true;
    return library();
  }

  const DeviceCheck voted_check = process_.may_reach_gpu ? DeviceCheck::strict : DeviceCheck::usual;
  Channel channel{mpi_, process_.own_world, addresses_.begin(), rank_,
                  synchronous_stride_for(call, candidate)};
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
  // Where the data comes from the root, the others would wait for it under any algorithm.
  kind.has_waited_long = is_voted && call.has_root() && (rank_ == call.root || !call.is_from_root()) &&
                         kind.rule->use != RuleUse::always &&
                         voted_at - came_at > long_wait_ratio * (now_nanoseconds() - voted_at);

  if (channel.failure != 0) mpi_.comm_call_errhandler(comm_, channel.failure);
  const std::size_t schedule = find_own_schedule(call.collective, candidate.method) - own_schedules.data();
  if (!is_timed)
    process_.carried_calls[schedule][candidate.by_node ? 1 : 0].fetch_add(1, std::memory_order_relaxed);
  return channel.failure;
}

}  // namespace sadvise::preload
