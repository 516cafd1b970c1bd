#pragma once

#include <string>
#include <vector>

#include "advisor/mpi/call_table_file.hpp"
#include "models/core/reason.hpp"
#include "models/schedules/hint.hpp"

namespace sadvise {

/// Families ignore each other's variables, so a step may be given those of several.
struct Hints {
  /// Family by family, each for the oldest of its possible releases.
  std::vector<Hint> algorithms;
  /// "hinted", or why there are none.
  Reason reason;
  /// For the preload: one for each possible library that has a rule.
  std::vector<CallTable> call_tables;

  bool empty() const { return algorithms.empty() && call_tables.empty(); }
};

}  // namespace sadvise
