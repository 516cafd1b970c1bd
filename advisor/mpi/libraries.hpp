#pragma once

#include "advisor/mpi/library.hpp"

namespace sadvise {

/// What a question is about if nobody names a library.
inline constexpr const char* default_library = "openmpi-4.1";

/// Every release that gets advice on algorithms, family by family.
const MpiReleases& mpi_libraries();

/// Null for a name that is none of those.
const MpiLibrary* find_mpi_library(std::string_view name);

/// As find_mpi_library, but an unknown name is an Error that lists the known ones.
const MpiLibrary& mpi_library(std::string_view name);

/// The release that a shared library's file belongs to, or null. Links must have been followed.
const MpiLibrary* mpi_library_of_file(const std::filesystem::path& file);

/// The first of the names that is known, or null.
const MpiLibrary* first_mpi_library(std::span<const LibraryName> names);

}  // namespace sadvise
