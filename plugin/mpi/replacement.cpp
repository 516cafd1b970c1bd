#include "plugin/mpi/replacement.hpp"

#include <cmath>

#include "models/schedules/round_optimal.hpp"

namespace sadvise::preload {
namespace {

constexpr auto staged_bytes = static_cast<std::int64_t>(max_staged_bytes);

template <class Real>
bool has_nan(const char* data, std::int64_t bytes) {
  const auto* const values = reinterpret_cast<const Real*>(data);
  return std::any_of(values, values + bytes / sizeof(Real), [](Real value) { return std::isnan(value); });
}

}  // namespace

bool can_carry(Collective collective, const CallCandidate& candidate, std::int64_t bytes) {
  if (static_cast<std::uint64_t>(bytes) > find_own_schedule(collective, candidate.method)->max_bytes)
    return false;
  return bytes <= INT32_MAX || (collective == Collective::bcast && candidate.segment_bytes > 0);
}

UsedRegions::UsedRegions(const Mpi& mpi, const CollectiveCall& call, int rank) {
  const bool is_root = rank == call.root;
  const bool is_gathered = call.collective == Collective::gather || call.collective == Collective::reduce;
  if (call.collective == Collective::scatter) {
    if (is_root) out = &call.out;
    if (!is_root || !mpi.is_in_place(call.in.buffer)) in = &call.in;
    return;
  }
  if (is_root || !is_gathered) in = &call.in;
  if (call.collective != Collective::bcast && (in == nullptr || !mpi.is_in_place(call.out.buffer)))
    out = &call.out;
}

Replacement::Replacement(Channel& channel, NodeLayout& layout, const CollectiveCall& call,
                         const CallCandidate& candidate, DeviceCheck check, bool keeps_nans)
    : channel_(channel),
      layout_(layout),
      call_(call),
      candidate_(candidate),
      keeps_nans_(keeps_nans),
      used_(channel.mpi, call, channel.own_rank),
      all_(channel, layout.ranks(), call.root),
      block_bytes_(has_blocks(call.collective) ? call.bytes / layout.ranks() : call.bytes),
      out_(channel.mpi, channel.own_world),
      in_(channel.mpi, channel.own_world) {
  call.operands == Operands::data ? open_regions(check) : open_reduction(check);
  if (obstacle_ == Obstacle::none) reserve();
}

void Replacement::note(Obstacle obstacle) {
  if (obstacle_ == Obstacle::none) obstacle_ = obstacle;
}

void Replacement::note_failure(int code) {
  if (channel_.failure == 0) channel_.failure = code;
}

void Replacement::open_regions(DeviceCheck check) {
  const Collective collective = call_.collective;
  const bool is_alltoall = collective == Collective::alltoall;
  if (used_.in != nullptr) {
    const bool is_whole = collective != Collective::bcast && collective != Collective::scatter;
    note(in_.open(call_.in, is_whole ? all_.size() : 1, block_bytes_, check));
  }
  if (used_.out != nullptr || is_alltoall) {
    // In place, an alltoall sends from a copy.
    const Region& out = used_.out != nullptr ? call_.out : call_.in;
    note(out_.open(out, is_alltoall || collective == Collective::scatter ? all_.size() : 1, block_bytes_,
                   check,
                   /*needs_copy=*/is_alltoall && out.buffer == call_.in.buffer));
  }
}

/// Its datatype is predefined and has no gaps, so neither payload is a copy.
void Replacement::open_reduction(DeviceCheck check) {
  const auto open = [&](Payload& payload, const void* buffer, std::int64_t count) {
    if (count > 0) note(payload.open({buffer, count, call_.in.type}, 1, count * call_.element_bytes, check));
  };
  const std::int64_t count = call_.bytes / call_.element_bytes;
  const bool is_scattered = call_.collective == Collective::reduce_scatter && used_.out != nullptr;
  open(out_, used_.out != nullptr ? call_.out.buffer : call_.in.buffer, count);
  if (used_.in != nullptr) open(in_, call_.in.buffer, is_scattered ? call_.count_for(all_.own()) : count);
}

std::int64_t Replacement::spare_bytes() const {
  switch (call_.collective) {
    case Collective::reduce:
      return all_.own() == 0 ? 0 : std::min(call_.bytes, staged_bytes);
    case Collective::allreduce:
      return keeps_nans_ ? call_.bytes : 0;
    case Collective::alltoall:
      return candidate_.method == Method::bruck ? 2 * call_.bytes : 0;
    case Collective::reduce_scatter:
      return candidate_.method == Method::recursive_halving ? call_.bytes : 0;
    case Collective::gather:
    case Collective::scatter:
      return candidate_.method == Method::binomial ? subtree_size(all_) * block_bytes_ : 0;
    default:
      return 0;
  }
}

void Replacement::reserve() {
  const auto allocate = [&]<class Value>(Buffer<Value>& buffer, std::int64_t size) {
    if (size == 0) return;
    buffer = Buffer<Value>::uninitialised(size);
    if (buffer.empty()) note(Obstacle::no_memory);
  };
  allocate(spare_, spare_bytes());
  if (call_.collective == Collective::reduce_scatter) allocate(starts_, all_.size() + 1);
  if (call_.collective == Collective::allgather && candidate_.by_node) allocate(starts_, layout_.nodes() + 1);
  if (call_.operands == Operands::data) return;
  const std::int64_t piece_bytes = std::min(call_.bytes, max_piece_bytes);
  allocate(pieces_, 2 * piece_bytes);
  reduction_ = {call_.in.type, call_.operation, call_.element_bytes, pieces_.begin(), piece_bytes};
}

template <class Run>
void Replacement::among_leaders(const Run& run) {
  if (!candidate_.by_node) return run(all_);
  const RankGroup leaders =
      layout_.groups_for(call_.root, candidate_.method == Method::round_optimal).leaders;
  if (leaders.own_index) run(Team(channel_, leaders.ranks, *leaders.own_index));
}

Team Replacement::neighbours() {
  if (!candidate_.by_node) return {channel_, {&channel_.own_rank, 1}, 0};
  const RankGroup group =
      layout_.groups_for(call_.root, candidate_.method == Method::round_optimal).neighbours;
  return {channel_, group.ranks, group.own_index.value_or(0)};
}

bool Replacement::run() {
  switch (call_.collective) {
    case Collective::bcast:
      run_bcast();
      break;
    case Collective::reduce:
      run_reduce();
      break;
    case Collective::allreduce:
      return run_allreduce();
    case Collective::reduce_scatter:
      run_reduce_scatter();
      break;
    case Collective::allgather:
      run_allgather();
      break;
    case Collective::alltoall:
      run_alltoall();
      break;
    case Collective::gather:
      run_gather();
      break;
    case Collective::scatter:
      run_scatter();
      break;
    case Collective::barrier:
      return false;
  }
  const bool has_received = call_.collective != Collective::bcast || all_.own() != 0;
  if (has_received && channel_.failure == 0) channel_.failure = in_.unpack();
  return true;
}

void Replacement::run_bcast() {
  if (all_.own() == 0) note_failure(in_.pack());
  among_leaders([&](const Team& team) {
    broadcast(team, candidate_.method, in_.bytes(), call_.bytes, candidate_.segment_bytes);
  });
  broadcast(neighbours(), Method::round_optimal, in_.bytes(), call_.bytes, in_node_segment_bytes);
}

/// In parts, since only the root has room for the whole result.
void Replacement::run_reduce() {
  for (std::int64_t start = 0; start < call_.bytes; start += staged_bytes) {
    const std::int64_t bytes = std::min(staged_bytes, call_.bytes - start);
    const char* own = out_.bytes() + start;
    char* const sums = all_.own() == 0 ? in_.bytes() + start : spare_.begin();
    if (const Team node = neighbours(); node.size() > 1) {
      reduce(node, Method::binomial, reduction_, own, sums, bytes, 0);
      own = sums;
    }
    among_leaders([&](const Team& team) {
      reduce(team, candidate_.method, reduction_, own, sums, bytes, candidate_.segment_bytes);
    });
  }
}

bool Replacement::run_allreduce() {
  char* const sums = keeps_nans_ ? spare_.begin() : in_.bytes();
  reduce(neighbours(), Method::binomial, reduction_, out_.bytes(), sums, call_.bytes, 0);
  among_leaders([&](const Team& team) {
    allreduce(team, candidate_.method, reduction_, sums, call_.bytes, candidate_.segment_bytes);
  });
  broadcast(neighbours(), Method::round_optimal, sums, call_.bytes, in_node_segment_bytes);
  if (!keeps_nans_ || channel_.failure != 0) return true;
  if ((call_.summand_bytes == sizeof(float) ? has_nan<float> : has_nan<double>)(sums, call_.bytes))
    return false;
  copy_bytes(in_.bytes(), sums, call_.bytes);
  return true;
}

void Replacement::run_reduce_scatter() {
  starts_[0] = 0;
  for (int rank = 0; rank < all_.size(); ++rank)
    starts_[rank + 1] = starts_[rank] + call_.count_for(rank) * call_.element_bytes;
  reduce_scatter(all_, candidate_.method, reduction_, out_.bytes(), in_.bytes(), Blocks(starts_.begin()),
                 spare_.begin());
}

void Replacement::run_allgather() {
  note_failure(used_.out != nullptr ? out_.pack() : in_.pack(all_.own(), 1));
  if (used_.out != nullptr) copy_bytes(in_.bytes() + all_.own() * block_bytes_, out_.bytes(), block_bytes_);
  if (candidate_.by_node) return allgather_by_node();
  allgather_among(all_, {call_.bytes, all_.size()});
}

void Replacement::allgather_among(const Team& team, const Blocks& blocks) {
  if (candidate_.method == Method::ring && candidate_.segment_bytes > 0)
    return allgather_in_segments(team, in_.bytes(), blocks, candidate_.segment_bytes);
  allgather(team, candidate_.method, in_.bytes(), blocks);
}

/// Each node's blocks must follow one another.
void Replacement::allgather_by_node() {
  const Team node = neighbours();
  gather_subtrees(node, in_.bytes() + all_.own() * block_bytes_, {node.size() * block_bytes_, node.size()});
  among_leaders([&](const Team& team) {
    for (int leader = 0; leader < team.size(); ++leader)
      starts_[leader] = team.rank_of(leader) * block_bytes_;
    starts_[team.size()] = call_.bytes;
    allgather_among(team, Blocks(starts_.begin()));
  });
  broadcast(node, Method::round_optimal, in_.bytes(), call_.bytes, in_node_segment_bytes);
}

void Replacement::run_alltoall() {
  note_failure(out_.pack());
  alltoall(all_, candidate_.method, out_.bytes(), in_.bytes(), block_bytes_, spare_.begin());
}

void Replacement::run_gather() {
  note_failure(used_.out != nullptr ? out_.pack() : in_.pack(call_.root, 1));
  const char* const own = used_.out != nullptr ? out_.bytes() : in_.bytes() + call_.root * block_bytes_;
  gather(all_, candidate_.method, own, in_.bytes(), block_bytes_, spare_.begin());
}

void Replacement::run_scatter() {
  note_failure(out_.pack());
  char* const own = used_.in != nullptr ? in_.bytes() : out_.bytes() + call_.root * block_bytes_;
  scatter(all_, candidate_.method, out_.bytes(), own, block_bytes_, spare_.begin());
}

}  // namespace sadvise::preload
