#pragma once

#include <filesystem>

namespace sadvise::helper {

/// Whether a program or library asks the loader for an MPI function that may be missing. False for any file
/// that is not a sound ELF file of this host's kind.
bool probes_for_mpi(const std::filesystem::path& file);

}  // namespace sadvise::helper
