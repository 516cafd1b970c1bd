#include "plugin/mpi/call_chooser.hpp"

#include <algorithm>
#include <bit>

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
/// The world is surveyed once, but a program may make another communicator for every few calls.
constexpr std::int64_t min_bytes_before_other_survey = 2 << 20;
/// Open MPI searches the whole world for each member, and a step of that takes as long as sending this much.
constexpr std::int64_t bytes_per_search_step = 16;

/// Once the library has carried this many calls of a class, either its count is full, or it does not count
/// them. Replacing the further ones then changes nothing.
constexpr int calls_counted_by_mpich = 5;

/// Open MPI's limit over TCP. Those of most other networks are lower.
constexpr std::int64_t max_eager_bytes = 64 << 10;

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
  Votes greatest{1, 1, 1, 1};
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

// Where the data comes from the root, the others would wait for it under any algorithm.
bool CallChooser::may_leave_early(const CollectiveCall& call) const {
  return call.has_root() && (rank_ == call.root || !call.is_from_root());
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
  const std::int64_t search_bytes = bytes_per_search_step * size_ * process_.world_size;
  const std::int64_t least_bytes =
      comm_ == mpi_.world ? min_bytes_before_survey : std::max(min_bytes_before_other_survey, search_bytes);
  if (bytes_before_survey_ < least_bytes) return false;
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

bool CallChooser::has_priced_layout() const {
  return layout_.has_consecutive_ranks() && std::ranges::is_sorted(addresses_, {}, &Address::world_rank);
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
  const bool is_gain_doubtful = process_.offloads_collectives || !has_priced_layout();
  if (is_floating && is_fixed && is_gain_doubtful) return kind;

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
  kind.has_budget = rule->use == RuleUse::if_confirmed || is_gain_doubtful ||
                    (kind.must_keep_order && calls_to_check_order(call) > 1);
  kind.trial = Trial({.candidates = (2U << rule->candidate_count) - 2,
                      .is_trusted = !kind.has_budget && !kind.must_keep_order,
                      .is_fixed = is_fixed,
                      .is_eager = kind.is_eager,
                      .min_speedup = process_.offloads_collectives ? min_speedup_over_offload : min_speedup,
                      .bytes = call.bytes});
  return kind;
}

}  // namespace sadvise::preload
