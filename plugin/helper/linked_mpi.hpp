#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "advisor/mpi/library.hpp"
#include "plugin/helper/helper_input.hpp"

namespace sadvise::helper {

/// Where the job's PATH finds a program. Empty if it does not.
std::filesystem::path find_program(const std::string& name, const HelperInput& input);

/// The files that the dynamic loader would give a program in the job's environment. The program is not run.
/// None for a script or a static program.
std::vector<std::filesystem::path> libraries_of(const std::filesystem::path& program,
                                                const HelperInput& input);

/// The file of the MPI library among these, with links followed. Nothing for a program that loads MPI later
/// or never.
std::optional<std::filesystem::path> linked_mpi(const std::vector<std::filesystem::path>& libraries);

/// The name of the release that has this file, or else the file's own name.
LibraryName release_of(const std::filesystem::path& mpi_file);

/// The MPI installation that a wrapper or a script most likely runs: the first on the job's LD_LIBRARY_PATH,
/// or else that of its mpirun. This is a guess, used only to look for reasons to withhold hints.
MpiInstallation presumed_installation(const HelperInput& input);

}  // namespace sadvise::helper
