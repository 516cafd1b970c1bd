#include "advisor/queries/context.hpp"

#include "advisor/mpi/libraries.hpp"

namespace sadvise::queries {

LibraryName library_for(const std::optional<LibraryName>& asked, const Config& config) {
  if (asked) return mpi_library(*asked).name();
  if (const MpiLibrary* const library = first_mpi_library(config.mpi)) return library->name();
  throw Error("`mpi` in the configuration lists no library that gets hints; name one with --mpi");
}

}  // namespace sadvise::queries
