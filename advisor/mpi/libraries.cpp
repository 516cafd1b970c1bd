#include "advisor/mpi/libraries.hpp"

#include <fmt/core.h>

// Each family's file defines the function that is named here.
#define SADVISE_MPI_FAMILIES(FAMILY) \
  FAMILY(openmpi_releases)           \
  FAMILY(mpich_releases)             \
  FAMILY(mvapich_releases)           \
  FAMILY(intel_mpi_releases)

namespace sadvise {

#define SADVISE_DECLARE(releases) MpiReleases releases();
SADVISE_MPI_FAMILIES(SADVISE_DECLARE)
#undef SADVISE_DECLARE

const MpiReleases& mpi_libraries() {
  static const MpiReleases all = [] {
    MpiReleases joined;
#define SADVISE_CALL(releases) releases(),
    for (const MpiReleases& family : {SADVISE_MPI_FAMILIES(SADVISE_CALL)})
      joined.insert(joined.end(), family.begin(), family.end());
#undef SADVISE_CALL
    return joined;
  }();
  return all;
}

const MpiLibrary* find_mpi_library(std::string_view name) {
  for (const auto& library : mpi_libraries()) {
    if (library->name() == name) return library.get();
  }
  return nullptr;
}

const MpiLibrary& mpi_library(std::string_view name) {
  if (const MpiLibrary* const library = find_mpi_library(name)) return *library;
  std::string known;
  for (const auto& library : mpi_libraries()) known.append(known.empty() ? "" : ", ").append(library->name());
  throw Error(fmt::format("'{}' is not one of {}", name, known));
}

const MpiLibrary* first_mpi_library(std::span<const LibraryName> names) {
  for (const LibraryName& name : names) {
    if (const MpiLibrary* const library = find_mpi_library(name)) return library;
  }
  return nullptr;
}

}  // namespace sadvise
