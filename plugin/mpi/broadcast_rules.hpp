#pragma once

#include <array>
#include <cstdint>

#include "models/schedules/broadcast_rule.hpp"
#include "plugin/mpi/library.hpp"

namespace sadvise::preload {

/// The advisor's rules for MPI_Bcast.
class BroadcastRules {
 public:
  /// A file that is missing, too long or in any way malformed leaves it empty.
  void read(const char* path);

  /// Collective: every rank gets what rank 0 reads, so all agree whatever they can see.
  void share(const Mpi& mpi, Handle comm, const char* path);

  bool empty() const { return least_bytes_ == INT64_MAX; }

  /// No smaller broadcast is replaced, on any communicator.
  std::int64_t least_bytes() const { return least_bytes_; }

  /// 0 leaves the call to the library.
  std::int64_t segment_bytes(std::uint32_t nodes, std::uint32_t ranks, std::int64_t bytes) const;

  /// Whether a broadcast of some size would be replaced on a communicator of this shape.
  bool serves(std::uint32_t nodes, std::uint32_t ranks) const;

 private:
  bool add(const char* line);

  std::int64_t least_bytes_ = INT64_MAX;
  std::size_t size_ = 0;
  std::array<BroadcastRule, 256> rules_{};
};

}  // namespace sadvise::preload
