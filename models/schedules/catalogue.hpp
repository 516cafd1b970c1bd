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
  Schedule (*schedule)(const Call&);
  /// What Open MPI's rules call it. MPICH has only names.
  int number = 0;
  /// A hint can give it a segment size.
  bool segments = false;
};

}  // namespace sadvise
