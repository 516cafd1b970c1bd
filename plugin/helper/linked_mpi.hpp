#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "models/schedules/collective.hpp"
#include "plugin/helper/facts.hpp"

namespace sadvise::helper {

/// Where the job's PATH finds a program. Empty if it does not.
std::filesystem::path find_program(const std::string& name, const Facts& facts);

/// The files that the dynamic loader would give a program in the job's environment. The program is not run.
/// None for a script or a static program.
std::vector<std::filesystem::path> libraries_of(const std::filesystem::path& program, const Facts& facts);

struct LinkedMpi {
  /// The library's file, with links followed.
  std::filesystem::path file;
  /// Absent for one that gets no hints.
  std::optional<Library> library;
  /// NVIDIA's hcoll is built in or installed beside it, and takes the collectives unless it is switched off.
  bool has_hcoll = false;
  /// Open MPI's library of basic services.
  std::optional<std::filesystem::path> open_pal;
};

/// Nothing for a program that loads MPI later or never.
std::optional<LinkedMpi> linked_mpi(const std::vector<std::filesystem::path>& libraries);

/// The library that a wrapper or a script most likely runs: the first on the job's LD_LIBRARY_PATH, or else
/// the one beside its mpirun. It tells where to look for obstacles, and nothing for certain.
std::optional<LinkedMpi> presumed_mpi(const Facts& facts);

}  // namespace sadvise::helper
