// The schedules in which every member sends to every other: allgather and alltoall.

#include <bit>

#include "plugin/mpi/schedules.hpp"

namespace sadvise::preload {
namespace {

class Allgather {
 public:
  Allgather(const Team& team, char* data, const Blocks& blocks, bool root_has_all)
      : team_(team), data_(data), blocks_(blocks), root_has_all_(root_has_all) {}

  void ring() const {
    for (int step = 0; step + 1 < team_.size(); ++step)
      exchange(team_.next(1), team_.next(-step), team_.next(-1), team_.next(-step - 1), 1);
  }

  /// For a power of two of members.
  void recursive_doubling() const {
    for (int held = 1; held < team_.size(); held *= 2) {
      const int partner = team_.own() ^ held;
      exchange(partner, team_.own() & -held, partner, partner & -held, held);
    }
  }

  void bruck() const {
    for (int held = 1; held < team_.size(); held *= 2)
      exchange(team_.next(-held), team_.own(), team_.next(held), team_.next(held),
               std::min(held, team_.size() - held));
  }

  /// For an even number of members (Chen et al., HPC Asia 2005). Each passes on the pair of blocks that it
  /// last got, to its two neighbours in turn.
  void neighbor() const {
    const int mate = team_.own() ^ 1;
    exchange(mate, team_.own(), mate, mate, 1);
    int last_pair = team_.own() & ~1;
    for (int step = 1; step < team_.size() / 2; ++step) {
      const int direction = team_.own() % 2 == step % 2 ? 1 : -1;
      const int pair = team_.next(direction * ((step + 1) & ~1)) & ~1;
      exchange(team_.next(direction), last_pair, team_.next(direction), pair, 2);
      last_pair = pair;
    }
  }

 private:
  /// A run of blocks that wraps round the end is two messages.
  void exchange(int to, int first_out, int from, int first_in, int count) const {
    OpenRequests requests(team_);
    const auto for_each_run = [&](int first, auto start) {
      const int before_end = std::min(count, team_.size() - first);
      requests.add(start(data_ + blocks_.start(first), blocks_.bytes(first, before_end)));
      if (before_end < count) requests.add(start(data_, blocks_.bytes(0, count - before_end)));
    };
    if (!root_has_all_ || team_.own() != 0)
      for_each_run(first_in,
                   [&](char* run, std::int64_t bytes) { return team_.start_receive(from, run, bytes); });
    if (!root_has_all_ || to != 0)
      for_each_run(first_out,
                   [&](char* run, std::int64_t bytes) { return team_.start_send(to, run, bytes); });
  }

  const Team& team_;
  char* data_;
  const Blocks& blocks_;
  bool root_has_all_;
};

/// Each block travels to its receiver in steps that are the binary digits of its distance (Bruck et al., IEEE
/// Transactions on Parallel and Distributed Systems 8, 1997).
void alltoall_bruck(const Team& team, const char* out, char* in, std::int64_t block_bytes, char* spare) {
  char* const by_distance = spare;
  char* const leaving = by_distance + team.size() * block_bytes;
  char* const arriving = leaving + team.size() / 2 * block_bytes;
  for (int distance = 0; distance < team.size(); ++distance)
    copy_bytes(by_distance + distance * block_bytes, out + team.next(distance) * block_bytes, block_bytes);
  for (int step = 1; step < team.size(); step *= 2) {
    const auto for_each_run = [&](auto copy) {
      std::int64_t packed = 0;
      for (int first = step; first < team.size(); first += 2 * step) {
        const std::int64_t bytes = std::min(step, team.size() - first) * block_bytes;
        copy(by_distance + first * block_bytes, packed, bytes);
        packed += bytes;
      }
      return packed;
    };
    const std::int64_t all = for_each_run(
        [&](char* run, std::int64_t place, std::int64_t bytes) { copy_bytes(leaving + place, run, bytes); });
    team.exchange(team.next(step), leaving, all, team.next(-step), arriving, all);
    for_each_run(
        [&](char* run, std::int64_t place, std::int64_t bytes) { copy_bytes(run, arriving + place, bytes); });
  }
  for (int distance = 0; distance < team.size(); ++distance)
    copy_bytes(in + team.next(-distance) * block_bytes, by_distance + distance * block_bytes, block_bytes);
}

}  // namespace

void allgather(const Team& team, Method method, char* data, const Blocks& blocks, bool root_has_all) {
  const Allgather schedules(team, data, blocks, root_has_all);
  if (method == Method::neighbor && team.size() % 2 == 0) return schedules.neighbor();
  if (method == Method::neighbor || method == Method::ring) return schedules.ring();
  if (method == Method::recursive_doubling && std::has_single_bit<unsigned>(team.size()))
    return schedules.recursive_doubling();
  schedules.bruck();
}

void allgather_in_segments(const Team& team, char* data, const Blocks& blocks, std::int64_t segment_bytes) {
  for (int step = 0; step + 1 < team.size(); ++step) {
    const int out = team.next(-step);
    const int in = team.next(-step - 1);
    OpenRequests requests(team);
    for (std::int64_t start = 0; start < std::max(blocks.bytes(out), blocks.bytes(in));
         start += segment_bytes) {
      const auto segment_of = [&](int block) {
        return data + blocks.start(block) + std::min(start, blocks.bytes(block));
      };
      const auto bytes_of = [&](int block) { return std::min(segment_bytes, blocks.bytes(block) - start); };
      requests.add(team.start_receive(team.next(-1), segment_of(in), bytes_of(in)));
      requests.add(team.start_send(team.next(1), segment_of(out), bytes_of(out)));
    }
  }
}

void alltoall(const Team& team, Method method, const char* out, char* in, std::int64_t block_bytes,
              char* spare) {
  if (method == Method::bruck) return alltoall_bruck(team, out, in, block_bytes, spare);
  copy_bytes(in + team.own() * block_bytes, out + team.own() * block_bytes, block_bytes);
  OpenRequests requests(team);
  for (int distance = 1; distance < team.size(); ++distance) {
    const int to = team.next(distance);
    const int from = team.next(-distance);
    if (method == Method::pairwise) {
      team.exchange(to, out + to * block_bytes, block_bytes, from, in + from * block_bytes, block_bytes);
    } else {
      requests.add(team.start_receive(from, in + from * block_bytes, block_bytes));
      requests.add(team.start_send(to, out + to * block_bytes, block_bytes));
    }
  }
}

}  // namespace sadvise::preload
