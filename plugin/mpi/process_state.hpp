#pragma once

#include <atomic>

#include "plugin/mpi/call_rules.hpp"
#include "plugin/mpi/library.hpp"
#include "plugin/mpi/tag_pool.hpp"
#include "plugin/mpi/trial.hpp"

namespace sadvise::preload {

/// What a trial on all of a step's ranks has measured of one option.
struct TrialTimes {
  Collective collective;
  /// Null for the library's own choice.
  const CallCandidate* candidate;
  std::int64_t bytes;
  std::uint32_t nodes;
  std::size_t count;
  std::array<float, Trial::max_rounds> nanoseconds;
};

/// The calls that each of `own_schedules` has carried outside trials: over all ranks, and by node.
template <class Count>
using CarriedCalls = std::array<std::array<Count, 2>, own_schedules.size()>;

/// What a process's communicators share. Threads may change its atomic parts at once.
struct ProcessState {
  Mpi mpi;
  Handle world_group = 0;
  int world_size = 0;
  /// A copy of the world, made in MPI_Init. One made later could deadlock with the program's MPI_Comm_idup,
  /// and would use up MPICH's communicators. Its errors are returned.
  Handle own_world = 0;
  bool has_threads = false;
  /// These two hold on every rank if they hold on any.
  bool may_reach_gpu = false;
  bool offloads_collectives = false;
  /// The least of all ranks'.
  std::int64_t max_connections = INT64_MAX;
  std::int64_t started_at = 0;

  TagPool tags;
  /// What trials have cost beyond the library's time, less what they have gained.
  std::atomic<std::int64_t> lost_nanoseconds = 0;
  CarriedCalls<std::atomic<std::int64_t>> carried_calls{};
  /// Only rank 0 keeps them. The count goes on once the array is full.
  std::atomic<std::size_t> trial_count = 0;
  std::array<TrialTimes, 128> trials{};
  CallRules rules;
};

}  // namespace sadvise::preload
