#pragma once

#include <cstdint>
#include <vector>

#include "models/core/node_time.hpp"
#include "models/core/traffic.hpp"
#include "models/schedules/collective.hpp"
#include "models/schedules/timing.hpp"

namespace sadvise {

/// The calls of one collective whose sizes lie between two powers of two. All figures are means over ranks.
struct CollectiveUse {
  Collective collective = Collective::bcast;
  /// Their communicator holds every rank of the step.
  bool on_all_ranks = true;
  double calls = 0;
  /// Of one call: the largest buffer that a rank holds.
  std::uint64_t bytes = 0;
  /// Of all the calls.
  double seconds = 0;
};

/// The calls of one collective that one of the preload's schedules carried.
struct ScheduleUse {
  Collective collective = Collective::bcast;
  /// Such as "ring" or "ring_by_node".
  std::string algorithm;
  /// A mean over ranks.
  double calls = 0;
};

/// What one run of an MPI program did between MPI_Init and MPI_Finalize.
struct Profile {
  double run_seconds = 0;
  /// The mean over ranks, which counts waiting for slower ones too.
  double mpi_seconds = 0;
  /// Of the rank that spent least in MPI.
  double least_mpi_seconds = 0;
  /// Longest first.
  std::vector<CollectiveUse> collectives;
  /// Each rank's busiest peers. A collective on some of the ranks counts as a ring through them.
  TrafficMatrix traffic;
  /// What the ranks sent to all their other peers.
  double unlisted_bytes = 0;
  /// Every reduction was commutative.
  bool plain_operations = true;
  /// Every collective named predefined datatypes.
  bool plain_datatypes = true;
  /// The broadcasts that the preload carried, as a mean over ranks.
  double replaced_broadcasts = 0;
  /// Empty for a short run, and for one on a single node.
  std::vector<NodeTime> nodes;
  /// The MPI library that the preload found. Empty in an earlier release's profile.
  LibraryName library;
  std::vector<ScheduleUse> own_schedules;
  /// From the preload's trials. They do not name their nodes.
  std::vector<Timing> timings;

  /// The uses of one collective that hints can reach.
  std::vector<CollectiveUse> uses_on_all_ranks(Collective collective) const {
    std::vector<CollectiveUse> uses = collectives;
    std::erase_if(
        uses, [&](const CollectiveUse& use) { return use.collective != collective || !use.on_all_ranks; });
    return uses;
  }
};

}  // namespace sadvise
