#pragma once

#include <span>
#include <string_view>

#include "models/schedules/collective.hpp"
#include "models/schedules/schedule.hpp"

namespace sadvise {

/// An algorithm that a library can be told to use.
struct Algorithm {
  Collective collective;
  /// The library's own name.
  std::string_view name;
  /// Null for one that is not modelled: timings may name it, and no hint selects it.
  Schedule (*schedule)(const Call&) = nullptr;
  /// What Open MPI's rules call it. MPICH has only names.
  int number = 0;
  /// A hint can give it a segment size.
  bool segments = false;
};

std::span<const Algorithm> algorithms_of(Library library);

/// Null if the library has none of that name.
const Algorithm* find_algorithm(Library library, Collective collective, std::string_view name);

/// As find_algorithm, but an unknown name is an Error that lists the known ones.
const Algorithm& parse_algorithm(Library library, Collective collective, std::string_view name);

/// What the library runs for a call on ranks that fill `nodes` nodes.
struct Run {
  const Algorithm* algorithm = nullptr;
  Schedule schedule;
};

/// With `hinted` null, the library picks for itself. Where it works in layers, the algorithm runs among one
/// leader for each node, between steps inside the nodes.
Run run_of(Library library, Collective collective, const Algorithm* hinted, const Call& call, Rank nodes);

/// Whether Open MPI 5's `han` component takes the collective from `tuned`.
bool han_takes_over(Library library, Collective collective, Rank ranks, Rank nodes);

}  // namespace sadvise
