#pragma once

#include <optional>
#include <string>

#include "advisor/mpi/hints_directory.hpp"
#include "advisor/mpi/libraries.hpp"
#include "advisor/mpi/step_hints.hpp"

namespace sadvise {

/// Hints in the form that reaches a job.
struct Delivery {
  std::optional<std::string> rules_digest;
  MpiVariables variables;
  std::optional<std::string> table_digest;
};

/// Writes the rules file and the preload's table, if the hints need them; there must then be a directory.
Delivery deliver(const Hints& hints, Rank ranks, const std::optional<HintsDirectory>& directory);

/// Copies the installed libsadvise-mpi.so or libsadvise-mpi3.so into the directory, and returns its digest.
std::string deliver_preload(const HintsDirectory& directory, bool is_mpi3);

/// A line for each hint.
std::vector<std::string> summary_of(const Hints& hints);

}  // namespace sadvise
