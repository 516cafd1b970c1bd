#pragma once

#include <vector>

#include "advisor/decide/calibration.hpp"
#include "models/core/reason.hpp"
#include "models/core/wishes.hpp"
#include "models/schedules/hint.hpp"

namespace sadvise {

struct HintRequest {
  Level level = Level::exact;
  /// The one that the step links or, where a wrapper hides it, all that the site lists.
  std::vector<Library> libraries;
  /// Every rank can be given the same file. Open MPI gets nothing otherwise.
  bool rules_file_possible = true;
};

/// Each family ignores the other's variables, so a step may be given both.
struct Hints {
  std::vector<Hint> openmpi;
  std::vector<Hint> mpich;
  /// "hinted", or why there are none.
  Reason reason;

  bool empty() const { return openmpi.empty() && mpich.empty(); }
};

/// The hints for a step whose ranks run on `placement`. Where several versions of a library are possible,
/// they hold only what was chosen for each of them.
Hints choose_hints(const Network& network, const Placement& placement, const Calibration& calibration,
                   const HintRequest& request);

}  // namespace sadvise
