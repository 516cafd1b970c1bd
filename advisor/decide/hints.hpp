#pragma once

#include <vector>

#include "advisor/decide/calibration.hpp"
#include "models/core/reason.hpp"
#include "models/core/wishes.hpp"
#include "models/schedules/broadcast_rule.hpp"
#include "models/schedules/hint.hpp"
#include "models/schedules/profile.hpp"

namespace sadvise {

struct HintRequest {
  Level level = Level::exact;
  /// The one that the step links or, where a wrapper hides it, all that the site lists.
  std::vector<Library> libraries;
  /// Every rank can be given the same file. Open MPI gets nothing otherwise.
  bool rules_file_possible = true;
  /// The step gets libsadvise-mpi.so.
  bool preloaded = false;
  /// Of the workload's last run, if there is one.
  const Profile* profile = nullptr;
  /// A wrapper or a script hides the library, which may then be a release that the site does not list.
  bool is_library_guessed = false;
};

/// Each family ignores the other's variables, so a step may be given both.
struct Hints {
  std::vector<Hint> openmpi;
  std::vector<Hint> mpich;
  /// "hinted", or why there are none.
  Reason reason;
  /// For the preloaded MPI_Bcast, with one line for people.
  std::vector<BroadcastRule> broadcast_table;
  std::string broadcast_summary;

  bool empty() const { return openmpi.empty() && mpich.empty() && broadcast_table.empty(); }
};

/// The hints for a step whose ranks run on `placement`. Where several versions of a library are possible,
/// they hold only what was chosen for each of them.
Hints choose_hints(const Network& network, const Placement& placement, const Calibration& calibration,
                   const HintRequest& request);

}  // namespace sadvise
