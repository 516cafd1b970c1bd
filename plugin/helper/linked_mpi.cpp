#include "plugin/helper/linked_mpi.hpp"

#include <dlfcn.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <algorithm>

#include "advisor/formats/text.hpp"
#include "advisor/system/child.hpp"

namespace sadvise::helper {
namespace {

namespace fs = std::filesystem;

/// A release shows only in the minor number of the shared library: Open MPI 4.1 and 5.0 have one soname, and
/// so have MPICH and all that derive from it.
std::optional<Library> library_of(const std::string& file_name) {
  constexpr std::pair<std::string_view, Library> releases[] = {
      {"libmpi.so.40.30.", Library::openmpi_4_1}, {"libmpi.so.40.40.", Library::openmpi_5_0},
      {"libmpi.so.12.2.", Library::mpich_4_0},    {"libmpich.so.12.2.", Library::mpich_4_0},
      {"libmpi.so.12.6.", Library::mpich_5_0},    {"libmpich.so.12.6.", Library::mpich_5_0}};
  for (const auto& [start, library] : releases) {
    if (file_name.starts_with(start)) return library;
  }
  return std::nullopt;
}

bool is_named(const fs::path& library, std::string_view start) {
  return library.filename().string().starts_with(start);
}

}  // namespace

fs::path find_program(const std::string& name, const Facts& facts) {
  if (name.find('/') != std::string::npos) return name;
  // srun tries the working directory too.
  for (const std::string& folder : split_list(facts.variable("PATH") + ":.", ':')) {
    fs::path candidate = fs::path(folder) / name;
    std::error_code ignored;
    if (access(candidate.c_str(), X_OK) == 0 && fs::is_regular_file(candidate, ignored)) return candidate;
  }
  return {};
}

// What ldd does, but with our own loader, and not one that the program names.
std::vector<fs::path> libraries_of(const fs::path& program, const Facts& facts) {
  Dl_info loader{};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel hands the address over as a number
  if (program.empty() || dladdr(reinterpret_cast<void*>(getauxval(AT_BASE)), &loader) == 0) return {};
  Child listing({loader.dli_fname, "--library-path", facts.variable("LD_LIBRARY_PATH"), "--list",
                 fs::absolute(program)});
  std::vector<fs::path> libraries;
  while (const auto line = listing.channel().read_line()) {
    // "libmpi.so.40 => /usr/lib/libmpi.so.40 (0x...)"
    const std::size_t start = line->find('/');
    if (start != std::string::npos) libraries.emplace_back(line->substr(start, line->rfind(" (") - start));
  }
  return libraries;
}

std::optional<LinkedMpi> linked_mpi(const std::vector<fs::path>& libraries) {
  const auto has_name = [&](std::string_view start) {
    return std::ranges::find_if(libraries, [&](const fs::path& library) { return is_named(library, start); });
  };
  // The last finds vendors' own names, such as libmpi_cray; it comes last since language bindings are named
  // so too.
  for (const std::string_view start : {"libmpi.so", "libmpich.so", "libmpi_"}) {
    const auto found = has_name(start);
    if (found == libraries.end()) continue;
    const fs::path file = fs::canonical(*found);
    const bool has_hcoll = has_name("libhcoll.") != libraries.end() ||
                           fs::exists(file.parent_path() / "openmpi/mca_coll_hcoll.so");
    const auto open_pal = has_name("libopen-pal.");
    return LinkedMpi{file, library_of(file.filename()), has_hcoll,
                     open_pal == libraries.end() ? std::nullopt : std::optional(*open_pal)};
  }
  return std::nullopt;
}

std::optional<LinkedMpi> presumed_mpi(const Facts& facts) {
  std::error_code missing;
  const fs::path prefix = fs::canonical(find_program("mpirun", facts), missing).parent_path().parent_path();
  std::vector<std::string> folders = split_list(facts.variable("LD_LIBRARY_PATH"), ':');
  if (!prefix.empty()) folders.insert(folders.end(), {prefix / "lib", prefix / "lib64"});
  for (const fs::path folder : folders) {
    for (const char* const name : {"libmpi.so.40", "libmpi.so"}) {
      if (!fs::exists(folder / name, missing)) continue;
      std::vector<fs::path> libraries = libraries_of(folder / name, facts);
      libraries.insert(libraries.begin(), folder / name);
      return linked_mpi(libraries);
    }
  }
  return std::nullopt;
}

}  // namespace sadvise::helper
