#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "models/schedules/collective.hpp"
#include "plugin/mpi/process_state.hpp"
#include "plugin/mpi/storage.hpp"

namespace sadvise::preload {

/// What one rank counts. All of it is summed over the ranks at the end, as an array of 64-bit integers.
struct ProfileCounters {
  struct CallTotals {
    std::int64_t calls;
    std::int64_t bytes;
    std::int64_t nanoseconds;
  };
  /// A histogram by the base-2 logarithm of a call's bytes. The last bucket also takes all larger calls.
  using Sizes = std::array<CallTotals, 40>;
  using Collectives = std::array<Sizes, all_collectives.size()>;

  std::int64_t mpi_nanoseconds;
  std::int64_t sent_bytes;
  std::int64_t noncommutative_operations;
  std::int64_t derived_datatypes;
  Collectives on_all_ranks;
  Collectives on_some_ranks;
  CarriedCalls<std::int64_t> carried_calls;
};

struct Peer {
  std::int64_t rank;
  std::int64_t bytes;
};

/// Fills `busiest` from the front, busiest first, and returns that part of it.
inline std::span<Peer> find_busiest(const Map<std::int64_t>& bytes_by_rank, std::span<Peer> busiest) {
  std::size_t size = 0;
  bytes_by_rank.for_each([&](std::uintptr_t rank, std::int64_t bytes) {
    Peer peer{static_cast<std::int64_t>(rank), bytes};
    if (size == busiest.size() && (size == 0 || bytes <= busiest.back().bytes)) return;
    for (Peer& other : busiest.first(size)) {
      if (peer.bytes > other.bytes) std::swap(peer, other);
    }
    if (size < busiest.size()) busiest[size++] = peer;
  });
  return busiest.first(size);
}

/// A rank reports at most this many peers.
inline constexpr std::size_t max_peers = 32;

}  // namespace sadvise::preload
