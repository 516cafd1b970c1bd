#pragma once

#include <vector>

#include "advisor/decide/algorithms/calibration.hpp"
#include "advisor/mpi/step_hints.hpp"
#include "models/core/advise_options.hpp"
#include "models/schedules/profile.hpp"

namespace sadvise {

struct HintRequest {
  Level level = Level::exact;
  /// The one that the step links or, where a wrapper hides it, all that the site lists.
  std::vector<LibraryName> libraries;
  /// Every rank can be given the same file. A library that takes one gets nothing otherwise.
  bool rules_file_possible = true;
  /// The step gets libsadvise-mpi.so.
  bool preloaded = false;
  /// Of the workload's last run, if there is one.
  const Profile* profile = nullptr;
  /// A wrapper or a script hides the library, which may then be a release that the site does not list.
  bool is_library_guessed = false;
};

/// The hints for a step whose ranks run on `placement`. Where several versions of a library are possible,
/// they hold only what was chosen for each of them.
Hints choose_hints(const Network& network, const Placement& placement, const Calibration& calibration,
                   const HintRequest& request);

}  // namespace sadvise
