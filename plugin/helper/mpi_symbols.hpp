#pragma once

#include <filesystem>
#include <vector>

#include "models/core/traffic.hpp"

// What the MPI functions that a file imports say about it. A file that is not a sound ELF file of this host's
// kind imports none.

namespace sadvise::helper {

/// Whether a program or library asks the loader for an MPI function that may be missing.
bool probes_for_mpi(const std::filesystem::path& file);

/// Whether a program uses dlopen, and has the name of a collective among its constants.
bool looks_up_collectives(const std::filesystem::path& program);

/// Whether an MPI library defines MPI 4's large-count functions, such as MPI_Bcast_c.
bool has_large_counts(const std::filesystem::path& library);

/// The kinds of traffic that a program with these libraries can cause. Empty if it imports no function that
/// sends, as when it loads its MPI code later.
std::vector<Pattern> possible_patterns(const std::filesystem::path& program,
                                       const std::vector<std::filesystem::path>& libraries);

}  // namespace sadvise::helper
