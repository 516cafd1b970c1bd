#include "plugin/mpi/broadcaster.hpp"

#include <algorithm>
#include <array>

#include "models/schedules/round_optimal.hpp"

namespace sadvise::preload {
namespace {

/// MPICH has 2,048 for the program and us together.
constexpr int max_own_communicators = 32;

/// Receives are posted this many rounds ahead, so that no segment arrives unexpected and is copied twice.
constexpr std::int64_t receives_ahead = 1;
/// More sends at once would share the link, and hold the oldest segment back.
constexpr std::int64_t sends_at_once = 1;

/// The transfer of one round, which may have none.
class Pending {
 public:
  Handle* begin() {
    request_ = 0;
    is_open_ = true;
    return &request_;
  }
  int finish(const Mpi& mpi) {
    return std::exchange(is_open_, false) ? mpi.wait(&request_, mpi.no_status) : 0;
  }

 private:
  Handle request_ = 0;
  bool is_open_ = false;
};

}  // namespace

Broadcaster::Broadcaster(Process& process, Handle comm, bool is_kept)
    : process_(process), mpi_(process.mpi), comm_(comm), is_kept_(is_kept) {
  int is_inter = 0;
  mpi_.comm_test_inter(comm, &is_inter);
  mpi_.comm_rank(comm, &rank_);
  mpi_.comm_size(comm, &size_);
  if (is_inter != 0 || size_ < 2) state_ = State::declined;
}

std::optional<int> Broadcaster::broadcast(const BcastCall& call) {
  if (call.root < 0 || call.root >= size_) return std::nullopt;
  if (state_ == State::unsurveyed) survey();
  if (state_ != State::serving) return std::nullopt;
  const std::int64_t segment_bytes = process_.table.segment_bytes(layout_.nodes(), size_, call.bytes);
  if (segment_bytes == 0) return std::nullopt;
  const Payload payload(mpi_, call, comm_, rank_ == call.root);
  if (!all_can(payload.bytes() != nullptr)) return std::nullopt;

  const auto [leaders, neighbours] = layout_.teams_for(call.root);
  if (const int failure = exchange(leaders, payload.bytes(), call.bytes, segment_bytes)) return failure;
  if (const int failure = exchange(neighbours, payload.bytes(), call.bytes, in_node_segment_bytes))
    return failure;
  return rank_ == call.root ? 0 : payload.unpack();
}

void Broadcaster::close() {
  if (std::exchange(state_, State::declined) != State::serving) return;
  mpi_.comm_free(&own_comm_);
  --process_.own_communicators;
}

/// A process from another launch may not have this library. Every member sees one that is foreign to it.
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

bool Broadcaster::all_can(bool this_rank_can) const {
  const std::int64_t objects = this_rank_can ? 0 : 1;
  std::int64_t any_objects = 1;
  mpi_.allreduce(&objects, &any_objects, 1, mpi_.int64, mpi_.maximum, comm_);
  return any_objects == 0;
}

/// After a lost vote every rank stays as it was, since one of them may be unable to remember anything else.
void Broadcaster::survey() {
  if (!is_within_world()) {
    state_ = State::declined;
    return;
  }
  if (all_can(is_kept_ && process_.own_communicators < max_own_communicators && layout_.reserve(size_))) {
    layout_.survey(mpi_, comm_, rank_);
    state_ = process_.table.serves(layout_.nodes(), size_) ? State::serving : State::declined;
  }
  if (state_ != State::serving) return layout_.release();

  // MPI_Comm_dup would run the copy functions of the program's attributes.
  Handle group = 0;
  mpi_.comm_group(comm_, &group);
  if (mpi_.comm_create(comm_, group, &own_comm_) == 0) {
    ++process_.own_communicators;
  } else {
    state_ = State::declined;
  }
  mpi_.group_free(&group);
}

/// Between two ranks, messages keep their order, so one tag serves all segments and all calls.
int Broadcaster::exchange(const Team& team, char* data, std::int64_t bytes,
                          std::int64_t segment_bytes) const {
  if (!team.own_place) return 0;
  const RoundOptimalBroadcast part(team.ranks.size(), (bytes + segment_bytes - 1) / segment_bytes,
                                   *team.own_place);
  int failure = 0;
  const auto check = [&](int code) { failure = failure != 0 ? failure : code; };
  const auto start = [&](auto function, const std::optional<RoundOptimalBroadcast::Transfer>& transfer,
                         Pending& pending) {
    if (!transfer || failure != 0) return;
    const std::int64_t offset = transfer->segment * segment_bytes;
    check(function(data + offset, static_cast<int>(std::min(segment_bytes, bytes - offset)), mpi_.byte,
                   team.ranks[transfer->peer], 0, own_comm_, pending.begin()));
  };

  std::array<Pending, receives_ahead> receives;
  std::array<Pending, sends_at_once> sends;
  std::int64_t posted = 0;
  for (std::int64_t round = 0; round < part.rounds() && failure == 0; ++round) {
    for (; posted < std::min(part.rounds(), round + receives_ahead); ++posted)
      start(mpi_.irecv, part.round(posted).receive, receives[posted % receives_ahead]);
    check(sends[round % sends_at_once].finish(mpi_));
    start(mpi_.issend, part.round(round).send,
          sends[round % sends_at_once]);
    if (failure == 0) check(receives[round % receives_ahead].finish(mpi_));
  }
  for (Pending& send : sends) {
    if (failure == 0) check(send.finish(mpi_));
  }
  return failure;
}

}  // namespace sadvise::preload
