#pragma once

#include <cstdint>

namespace sadvise {

/// A row of the table that the preloaded MPI_Bcast follows. The last row whose three minimums a call meets
/// holds for it.
struct BroadcastRule {
  /// Of the call's communicator.
  std::uint32_t min_nodes = 0;
  std::uint32_t min_ranks = 0;
  std::uint64_t min_bytes = 0;
  /// Of the round-optimal broadcast. 0 leaves the call to the MPI library.
  std::uint32_t segment_bytes = 0;
};

/// The table's file has this first line, and then a rule a line: the minimums, a method and the segment size.
inline constexpr const char* broadcast_table_heading = "sadvise broadcast table 1\n";
inline constexpr const char* round_optimal_name = "round_optimal";

}  // namespace sadvise
