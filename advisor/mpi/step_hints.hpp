#pragma once

#include <string>
#include <vector>

#include "advisor/mpi/call_table_file.hpp"
#include "models/core/reason.hpp"
#include "models/schedules/broadcast_rule.hpp"
#include "models/schedules/hint.hpp"

namespace sadvise {

/// Families ignore each other's variables, so a step may be given those of several.
struct Hints {
  /// Family by family, each for the oldest of its possible releases.
  std::vector<Hint> algorithms;
  /// "hinted", or why there are none.
  Reason reason;
  /// For the preloaded MPI_Bcast, with one line for people.
  std::vector<BroadcastRule> broadcast_table;
  std::string broadcast_summary;
  /// For the preload: one for each possible library that has a rule.
  std::vector<CallTable> call_tables;

  bool empty() const { return algorithms.empty() && broadcast_table.empty() && call_tables.empty(); }
};

}  // namespace sadvise
