#pragma once

#include <filesystem>

#include "advisor/weights/journal.hpp"

namespace sadvise {

/// The journals of a site, on the real slurmctld. They stand beside its database.
struct WeightJournals {
  explicit WeightJournals(const std::filesystem::path& database);

  static bool exist(const std::filesystem::path& database);

  /// Returns the nodes that were put back.
  std::vector<std::string> undo();

  WeightJournal lease;
  WeightJournal tier;
};

}  // namespace sadvise
