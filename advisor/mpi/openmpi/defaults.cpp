#include <algorithm>
#include <vector>

#include "advisor/mpi/openmpi/parts.hpp"
#include "models/schedules/algorithms.hpp"

namespace sadvise::openmpi {
namespace {

constexpr double operator""_kib(unsigned long long count) { return count * 1024.0; }
constexpr double operator""_mib(unsigned long long count) { return count * 1024.0 * 1024.0; }

struct SizeRange {
  double min_bytes;
  int number;
};

struct RankRange {
  Rank min_ranks;
  std::vector<SizeRange> sizes;
};

/// The thresholds of coll_tuned_decision_fixed.c, in the order of `Collective`.
const std::vector<RankRange>& decisions(Collective collective) {
  // clang-format off
  static const std::vector<std::vector<RankRange>> tables{
    // bcast
    {
      {2, {{0, 3}, {32, 5}, {256, 3}, {512, 7}, {1_kib, 1}, {32_kib, 5}, {128_kib, 2}, {256_kib, 1}, {512_kib, 6}, {1_mib, 5}}},
      {4, {{0, 5}, {64, 6}, {128, 5}, {2_kib, 6}, {8_kib, 1}, {1_mib, 2}}},
      {8, {{0, 7}, {8, 5}, {64, 7}, {4_kib, 5}, {16_kib, 6}, {32_kib, 1}}},
      {16, {{0, 7}, {4_kib, 6}, {1_mib, 8}}},
      {32, {{0, 6}, {2_kib, 7}}},
      {64, {{0, 7}}},
      {128, {{0, 6}, {2, 5}, {16_kib, 1}, {32_kib, 5}, {64_kib, 7}}},
      {256, {{0, 7}, {16_kib, 4}, {32_kib, 7}}},
      {1024, {{0, 7}, {512_kib, 8}}},
      {2048, {{0, 7}, {256_kib, 8}}},
      {4096, {{0, 7}, {8_kib, 5}, {16_kib, 7}, {256_kib, 8}}},
    },
    // reduce
    {
      {2, {{0, 7}, {8, 4}, {16, 3}, {32, 1}, {256_kib, 3}, {512_kib, 2}, {1_mib, 3}}},
      {4, {{0, 4}, {4_kib, 2}, {64_kib, 5}, {256_kib, 1}, {512_kib, 5}, {1_mib, 1}}},
      {8, {{0, 4}, {8_kib, 5}}},
      {16, {{0, 4}, {4_kib, 5}}},
      {32, {{0, 5}}},
      {256, {{0, 5}, {8_kib, 6}, {16_kib, 5}}},
      {512, {{0, 5}}},
      {2048, {{0, 5}, {512, 6}, {1_kib, 5}, {8_kib, 6}, {16_kib, 5}}},
      {4096, {{0, 5}, {16, 6}, {32, 5}, {1_kib, 6}, {2_kib, 5}, {8_kib, 6}, {16_kib, 5}}},
    },
    // allreduce
    {
      {2, {{0, 4}, {8, 3}, {4_kib, 4}, {8_kib, 3}, {16_kib, 4}, {64_kib, 5}, {256_kib, 6}}},
      {4, {{0, 4}, {16, 3}, {8_kib, 6}}},
      {8, {{0, 3}, {8_kib, 6}}},
      {16, {{0, 5}, {64, 3}, {4_kib, 6}}},
      {32, {{0, 5}, {128, 6}}},
      {64, {{0, 3}, {256_kib, 6}}},
      {128, {{0, 2}, {128_kib, 3}, {256_kib, 6}}},
      {256, {{0, 2}, {4_kib, 6}}},
      {512, {{0, 2}, {2_kib, 3}, {16_kib, 6}}},
      {2048, {{0, 2}, {2_kib, 5}, {4_kib, 3}, {16_kib, 6}}},
      {4096, {{0, 2}, {2_kib, 5}, {16_kib, 3}, {32_kib, 6}}},
    },
    // allgather
    {
      {2, {{0, 6}}},
      {3, {{0, 3}}},
      {32, {{0, 3}, {1_kib, 5}, {64_kib, 4}}},
      {64, {{0, 3}, {512, 5}, {64_kib, 4}}},
      {128, {{0, 3}, {512, 5}, {128_kib, 4}, {512_kib, 5}, {1_mib, 4}}},
      {256, {{0, 3}, {32, 2}, {128, 3}, {1_kib, 5}, {128_kib, 4}, {512_kib, 5}, {1_mib, 4}}},
      {512, {{0, 3}, {64, 2}, {256, 3}, {2_kib, 5}}},
      {1024, {{0, 3}, {4, 2}, {8, 3}, {16, 2}, {32, 3}, {256, 2}, {512, 3}, {4_kib, 5}}},
      {2048, {{0, 2}, {32, 3}, {128, 2}, {512, 3}, {4_kib, 5}}},
      {4096, {{0, 3}, {2, 2}, {8, 3}, {16, 2}, {512, 3}, {4_kib, 5}}},
    },
    // alltoall
    {
      {2, {{0, 2}, {2, 5}, {4, 2}, {16, 5}, {64, 2}, {256, 5}, {4_kib, 2}, {32_kib, 4}, {256_kib, 5}, {1_mib, 2}}},
      {3, {{0, 4}, {8_kib, 1}, {16_kib, 4}, {64_kib, 1}, {512_kib, 2}, {1_mib, 1}}},
      {8, {{0, 4}, {256_kib, 1}}},
      {16, {{0, 4}, {4, 3}, {512, 4}, {8_kib, 1}, {32_kib, 4}, {256_kib, 1}, {512_kib, 4}}},
      {32, {{0, 3}, {512, 1}, {512_kib, 4}}},
      {64, {{0, 3}, {1_kib, 1}, {2_kib, 4}, {4_kib, 1}, {256_kib, 2}}},
      {128, {{0, 3}, {1_kib, 4}, {2_kib, 1}, {256_kib, 2}}},
      {256, {{0, 3}, {1_kib, 4}, {8_kib, 1}, {32_kib, 2}}},
      {512, {{0, 3}, {512, 4}, {8_kib, 1}, {16_kib, 4}, {128_kib, 1}, {256_kib, 2}}},
      {1024, {{0, 3}, {512, 4}, {1_kib, 1}, {2_kib, 4}, {16_kib, 1}, {256_kib, 4}}},
      {2048, {{0, 3}, {1_kib, 4}, {4_kib, 1}, {8_kib, 4}, {128_kib, 1}}},
      {4096, {{0, 3}, {2_kib, 4}, {8_kib, 1}, {16_kib, 4}, {32_kib, 1}, {64_kib, 4}}},
    },
    // reduce_scatter
    {
      {2, {{0, 3}, {64_kib, 4}, {128_kib, 3}}},
      {4, {{0, 1}, {8, 2}, {256_kib, 3}}},
      {8, {{0, 2}, {256_kib, 3}}},
      {32, {{0, 1}, {64, 2}, {2_kib, 4}, {512_kib, 3}}},
      {64, {{0, 1}, {256, 2}, {512, 4}, {2_kib, 2}, {4_kib, 4}}},
      {128, {{0, 1}, {256, 2}, {512, 4}}},
      {256, {{0, 1}, {256, 2}, {1_kib, 4}}},
      {512, {{0, 1}, {512, 2}, {2_kib, 4}, {8_kib, 2}, {16_kib, 4}}},
      {1024, {{0, 1}, {512, 2}, {4_kib, 4}, {16_kib, 2}, {32_kib, 4}}},
      {2048, {{0, 1}, {512, 2}, {4_kib, 4}}},
      {4096, {{0, 1}, {1_kib, 2}, {8_kib, 4}}},
    },
    // gather
    {
      {2, {{0, 3}, {2, 1}, {4, 2}, {32_kib, 1}, {64_kib, 2}, {128_kib, 3}}},
      {4, {{0, 2}, {1_kib, 1}, {8_kib, 2}, {32_kib, 1}, {256_kib, 3}}},
      {8, {{0, 2}}},
      {256, {{0, 2}, {2_kib, 1}, {8_kib, 2}}},
      {512, {{0, 2}}},
    },
    // scatter
    {
      {2, {{0, 3}, {2, 1}, {128_kib, 3}, {256_kib, 1}}},
      {4, {{0, 2}, {2_kib, 1}, {4_kib, 2}, {8_kib, 1}, {32_kib, 3}, {1_mib, 1}}},
      {8, {{0, 2}, {16_kib, 3}, {1_mib, 1}}},
      {16, {{0, 2}, {16_kib, 1}, {32_kib, 3}}},
      {32, {{0, 2}, {512, 3}, {8_kib, 2}, {16_kib, 3}}},
      {64, {{0, 2}, {512, 3}}},
    },
    // barrier
    {
      {2, {{0, 3}}},
      {4, {{0, 1}}},
      {8, {{0, 3}}},
      {64, {{0, 4}}},
      {256, {{0, 6}}},
      {512, {{0, 4}}},
      {1024, {{0, 6}}},
      {4096, {{0, 4}}},
    },
  };
  // clang-format on
  return tables[static_cast<std::size_t>(collective)];
}

}  // namespace

const Algorithm& own_choice(Collective collective, const Call& call) {
  // Unlike its rules, these decisions look at one block.
  const bool by_block = has_blocks(collective) && collective != Collective::reduce_scatter;
  const std::vector<RankRange>& table = decisions(collective);
  const auto& sizes =
      std::prev(std::ranges::upper_bound(table, std::max<Rank>(call.ranks, 2), {}, &RankRange::min_ranks))
          ->sizes;
  const double bytes = by_block ? call.block_bytes() : call.bytes;
  const int number = std::prev(std::ranges::upper_bound(sizes, bytes, {}, &SizeRange::min_bytes))->number;
  return *std::ranges::find_if(algorithms(4), [&](const Algorithm& algorithm) {
    return algorithm.collective == collective && algorithm.number == number;
  });
}

Schedule default_schedule(Collective collective, const Call& call) {
  const Algorithm& algorithm = own_choice(collective, call);
  const Call unsegmented{call.ranks, call.bytes, 0, call.element_bytes};
  // The decisions pass no fan-out, and get a single chain.
  if (algorithm.name == "chain")
    return (collective == Collective::bcast ? bcast::pipeline : reduce::pipeline)(unsegmented);
  return algorithm.schedule(unsegmented);
}

}  // namespace sadvise::openmpi
