#pragma once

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
  /// The library's number for it, if it has one.
  int number = 0;
  /// A hint can give it a segment size.
  bool segments = false;
};

/// For a default that is not one of the algorithms that a library can be told to use. In the order of
/// `Collective`.
std::array<Algorithm, all_collectives.size()> named_for_each_collective(std::string_view name);

/// What a library runs for one call.
struct Run {
  const Algorithm* algorithm = nullptr;
  Schedule schedule;
};

/// Models which messages an MPI library sends for a collective's call.
class CollectiveModel {
 public:
  virtual ~CollectiveModel() = default;

  /// For ranks that fill `nodes` nodes. With `hinted` null, the library picks the algorithm itself.
  virtual Run run_of(Collective collective, const Algorithm* hinted, const Call& call, Rank nodes) const = 0;
};

/// The schedule with its rank numbers taken in `scope`.
Schedule within(Scope scope, Schedule schedule);

/// A collective in two layers: data goes up to each node's leader, crosses the network by `among_leaders`,
/// and is handed down again.
Schedule in_layers(Collective collective, const Schedule& among_leaders, const Call& call, Rank nodes);

}  // namespace sadvise
