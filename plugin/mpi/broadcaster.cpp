#include "plugin/mpi/broadcaster.hpp"

#include <algorithm>
#include <array>

#include "models/schedules/round_optimal.hpp"

namespace sadvise::preload {
namespace {

/// Small segments are sent eagerly, and a rank need not wait for one until it must send it on, so a late peer
/// holds up little. A large one moves when its receive is posted, and would share the link with any other.
constexpr std::size_t max_open_receives = 16;
constexpr std::int64_t large_segment_bytes = 64 << 10;

}  // namespace

Broadcaster::Broadcaster(ProcessState& process, Handle comm, bool is_cached)
    : process_(process), mpi_(process.mpi), comm_(comm), is_cached_(is_cached) {
  int is_inter = 0;
  mpi_.comm_test_inter(comm, &is_inter);
  mpi_.comm_rank(comm, &rank_);
  mpi_.comm_size(comm, &size_);
  if (is_inter != 0 || size_ < 2) state_ = State::declined;
}

std::optional<int> Broadcaster::broadcast(const BcastCall& call) {
  if (call.root < 0 || call.root >= size_) return std::nullopt;
  if (state_ == State::layout_unknown) discover_layout();
  if (state_ != State::serving) return std::nullopt;
  const std::int64_t segment_bytes = process_.table.segment_bytes(layout_.nodes(), size_, call.bytes);
  if (segment_bytes == 0) return std::nullopt;
  const Payload payload(mpi_, call, process_.own_world, rank_ == call.root);
  if (!all_ranks_agree(payload.bytes() != nullptr)) return std::nullopt;

  const auto [leaders, neighbours] = layout_.groups_for(call.root);
  if (const int failure = exchange(leaders, payload.bytes(), call.bytes, segment_bytes)) return failure;
  if (const int failure = exchange(neighbours, payload.bytes(), call.bytes, in_node_segment_bytes))
    return failure;
  return rank_ == call.root ? 0 : payload.unpack();
}

void Broadcaster::close() {
  state_ = State::declined;
  release();
}

/// A broadcast leaves no message under way to a rank that has returned from it, so the tag is free at once.
void Broadcaster::release() {
  if (tag_) process_.tags.give_back(*tag_);
  tag_.reset();
  addresses_ = {};
  layout_.release();
}

/// Whether all members are in our MPI_COMM_WORLD. A process from another launch may not have this library. If
/// there is one, every member sees a process from outside its own world, so all get the same answer.
bool Broadcaster::is_within_world() const {
  if (comm_ == mpi_.world) return true;
  Handle group = 0;
  mpi_.comm_group(comm_, &group);
  int in_world = 0;
  for (int rank = 0; rank < size_ && in_world >= 0; ++rank)
    mpi_.group_translate_ranks(group, 1, &rank, process_.world_group, &in_world);
  mpi_.group_free(&group);
  return in_world >= 0;
}

bool Broadcaster::all_ranks_agree(bool this_rank_can) const {
  const std::int64_t objects = this_rank_can ? 0 : 1;
  std::int64_t any_objects = 1;
  mpi_.allreduce(&objects, &any_objects, 1, mpi_.int64, mpi_.maximum, comm_);
  return any_objects == 0;
}

/// Finds out, collectively, whether and how this communicator's broadcasts can be replaced. If some rank
/// lacks the memory, the state stays unknown on all ranks, since that rank may be unable to store another.
void Broadcaster::discover_layout() {
  if (!is_within_world()) {
    state_ = State::declined;
    return;
  }
  tag_ = process_.tags.take();
  addresses_ = Buffer<Address>(size_);
  if (all_ranks_agree(is_cached_ && tag_ && !addresses_.empty() && layout_.reserve(size_))) {
    layout_.discover_layout(mpi_, comm_, rank_);
    state_ = process_.table.serves(layout_.nodes(), size_) ? State::serving : State::declined;
  }
  if (state_ != State::serving) return release();

  Address own{.tag = tag_.value_or(0)};
  mpi_.comm_rank(mpi_.world, &own.world_rank);
  mpi_.allgather(&own, sizeof own, mpi_.byte, addresses_.begin(), sizeof own, mpi_.byte, comm_);
}

/// Between two ranks, messages keep their order, so one tag serves all segments and all calls.
int Broadcaster::exchange(const RankGroup& group, char* data, std::int64_t bytes,
                          std::int64_t segment_bytes) const {
  if (!group.own_index) return 0;
  const RoundOptimalBroadcast part(group.ranks.size(), (bytes + segment_bytes - 1) / segment_bytes,
                                   *group.own_index);
  const auto start = [&](auto function, const RoundOptimalBroadcast::Transfer& transfer, Handle& request,
                         int receiver) {
    const std::int64_t offset = transfer.segment * segment_bytes;
    return function(data + offset, static_cast<int>(std::min(segment_bytes, bytes - offset)), mpi_.byte,
                    addresses_[group.ranks[transfer.peer]].world_rank, addresses_[receiver].tag,
                    process_.own_world, &request);
  };
  struct Receive {
    Handle request = 0;
    std::optional<std::int64_t> segment;
  };
  std::array<Receive, max_open_receives> receives;
  int failure = 0;
  const auto finish = [&](Receive& receive) {
    if (std::exchange(receive.segment, std::nullopt) && failure == 0)
      failure = mpi_.wait(&receive.request, mpi_.no_status);
  };
  for (std::int64_t index = 0; index < part.rounds() && failure == 0; ++index) {
    const auto [send, receive] = part.round(index);
    Receive& slot = receives[segment_bytes < large_segment_bytes ? index % receives.size() : 0];
    finish(slot);
    if (receive && failure == 0) {
      slot = {0, receive->segment};
      failure = start(mpi_.irecv, *receive, slot.request, rank_);
    }
    if (!send) continue;
    for (Receive& open : receives) {
      if (open.segment == send->segment) finish(open);
    }
    // One send at a time: later segments would share the link with the one that is waited for.
    Handle sending = 0;
    if (failure == 0) failure = start(mpi_.isend, *send, sending, group.ranks[send->peer]);
    if (failure == 0) failure = mpi_.wait(&sending, mpi_.no_status);
  }
  for (Receive& open : receives) finish(open);
  return failure;
}

}  // namespace sadvise::preload
