#pragma once

#include <optional>

#include "advisor/formats/config/config.hpp"
#include "advisor/mpi/library.hpp"
#include "advisor/protocol/plugin.hpp"
#include "plugin/helper/helper_input.hpp"

// The checks and variables for loading libsadvise-mpi.so into a job. If some rank of a step lacks it, the
// step loses seconds in MPI_Init and gains nothing.

namespace sadvise::helper {

/// A library that is installed with the plugin, or an Error if LD_PRELOAD cannot name it.
std::filesystem::path installed_library(const std::string& name);

/// Why the loader could not take it from the hints directory, or not into this program.
std::optional<Reason> find_loader_obstacle(const std::filesystem::path& program, const HelperInput& input,
                                           const Config& config);

/// Why a program with these libraries would not run with it as it does without.
std::optional<Reason> find_program_obstacle(const std::filesystem::path& program,
                                            const std::vector<std::filesystem::path>& libraries);

/// Why a step that has not asked for it should do without: signs that its programs may not be what they look
/// like from here.
std::optional<Reason> find_doubt(const std::filesystem::path& program,
                                 const std::vector<std::filesystem::path>& libraries,
                                 const HelperInput& input);

/// The library's settings, and under LD_PRELOAD its own entry alone. For a batch script that has not
/// asked, that entry is libsadvise-mpirun.so, which leaves the preload to mpirun's ranks. Empty if the reply
/// offers none. A file that is not what its digest says, or that is made for another processor, is an Error.
MpiVariables preload_variables(const protocol::Launch& request, const protocol::Launched& reply,
                               const HelperInput& input, const Config& config);

}  // namespace sadvise::helper
