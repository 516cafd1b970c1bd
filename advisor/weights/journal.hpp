#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "advisor/system/descriptor.hpp"
#include "models/core/weight_change.hpp"

namespace sadvise {

/// The two calls to slurmctld that the journal makes.
struct WeightControl {
  /// Gives the nodes that Slurm lists, and the named ones even if it hides them.
  std::function<NodeWeights(const std::vector<std::string>& nodes)> load;
  std::function<void(const std::vector<std::string>& nodes, std::uint32_t weight)> set;
};

/// Changes node weights so that they can always be put back: a change is on disk before it is made.
/// All its state is in the file, under a lock, so the daemon's child and `sadvise release` can both use it.
class WeightJournal {
 public:
  /// Whoever can write the file can have weights set, so one that is not the caller's alone is an Error.
  WeightJournal(const std::filesystem::path& path, WeightControl control);

  /// Undoes the changes that the journal holds, then makes the new ones. If a node does not have its site
  /// weight, that is an Error and none of the new ones is made.
  void apply(const std::vector<WeightChange>& changes);

  /// Restores the site's weight of each node that still has the weight that sadvise gave it, and returns
  /// those nodes.
  std::vector<std::string> undo();

 private:
  std::vector<std::string> undo_locked();

  std::string name_;
  Descriptor file_;
  WeightControl control_;
};

/// "NODE:SITE_WEIGHT:WEIGHT" for each, with blanks between: the journal's content, and the child's input.
std::string write_changes(const std::vector<WeightChange>& changes);
/// Anything but a change by exactly one is an Error.
std::vector<WeightChange> read_changes(const std::string& line);

}  // namespace sadvise
