#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "models/core/ids.hpp"
#include "models/core/names.hpp"

namespace sadvise {

enum class Pattern { allreduce, alltoall, bcast, allgather, ring, halo3d };
constexpr auto names_of(Pattern) {
  return std::array{"allreduce", "alltoall", "bcast", "allgather", "ring", "halo3d"};
}

inline constexpr std::array all_patterns{Pattern::allreduce, Pattern::alltoall, Pattern::bcast,
                                         Pattern::allgather, Pattern::ring,     Pattern::halo3d};

class CollectiveModel;

/// For a collective, `bytes` is the largest buffer that a rank holds. For ring and halo3d it is one message.
/// The default stands for a job that says nothing about itself.
struct PatternTraffic {
  Pattern pattern = Pattern::allreduce;
  std::uint64_t bytes = 1U << 20U;
  /// The MPI library that picks a collective's algorithm. Without one, a textbook algorithm stands in.
  const CollectiveModel* library = nullptr;
};

struct Transfer {
  Rank from = 0;
  Rank to = 0;
  double bytes = 0;
};

/// Bytes sent between ranks; pairs that send nothing are left out.
struct TrafficMatrix {
  Rank ranks = 0;
  std::vector<Transfer> transfers;
};

/// What a job sends.
using Traffic = std::variant<PatternTraffic, TrafficMatrix>;

}  // namespace sadvise
