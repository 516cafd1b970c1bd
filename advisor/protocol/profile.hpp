#pragma once

#include "advisor/protocol/codec.hpp"

namespace sadvise::protocol {

/// Sent by rank 0 as its program ends.
struct StoreProfile {
  static constexpr const char* path = "/v1/profile";
  using Reply = Done;

  std::uint32_t job = 0;
  /// Slurm's step number, or "batch".
  std::string step;
  /// As read_profile takes them.
  std::string lines;
};

/// Sent by rank 0 from MPI_Init, if it got the preload unasked and has waited in vain for other ranks'.
struct ReportMissingPreload {
  static constexpr const char* path = "/v1/missing-preload";
  using Reply = Done;

  std::uint32_t job = 0;
};

}  // namespace sadvise::protocol
