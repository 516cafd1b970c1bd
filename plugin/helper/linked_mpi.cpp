#include "plugin/helper/linked_mpi.hpp"

#include <dlfcn.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <algorithm>

#include "advisor/formats/text/text.hpp"
#include "advisor/mpi/libraries.hpp"
#include "advisor/system/child.hpp"

namespace sadvise::helper {
namespace {

namespace fs = std::filesystem;

bool is_named(const fs::path& library, std::string_view start) {
  return library.filename().string().starts_with(start);
}

}  // namespace

fs::path find_program(const std::string& name, const HelperInput& input) {
  if (name.find('/') != std::string::npos) return name;
  // srun tries the working directory too.
  for (const std::string& folder : split_list(input.variable("PATH") + ":.", ':')) {
    fs::path candidate = fs::path(folder) / name;
    std::error_code ignored;
    if (access(candidate.c_str(), X_OK) == 0 && fs::is_regular_file(candidate, ignored)) return candidate;
  }
  return {};
}

// What ldd does, but with our own loader, and not one that the program names.
std::vector<fs::path> libraries_of(const fs::path& program, const HelperInput& input) {
  Dl_info loader{};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel hands the address over as a number
  if (program.empty() || dladdr(reinterpret_cast<void*>(getauxval(AT_BASE)), &loader) == 0) return {};
  Child listing({loader.dli_fname, "--library-path", input.variable("LD_LIBRARY_PATH"), "--list",
                 fs::absolute(program)});
  std::vector<fs::path> libraries;
  while (const auto line = listing.channel().read_line()) {
    // "libmpi.so.40 => /usr/lib/libmpi.so.40 (0x...)"
    const std::size_t start = line->find('/');
    if (start != std::string::npos) libraries.emplace_back(line->substr(start, line->rfind(" (") - start));
  }
  return libraries;
}

std::optional<fs::path> linked_mpi(const std::vector<fs::path>& libraries) {
  // The last finds vendors' own names, such as libmpi_cray; it comes last since language bindings are named
  // so too.
  for (const std::string_view start : {"libmpi.so", "libmpich.so", "libmpi_"}) {
    const auto found =
        std::ranges::find_if(libraries, [&](const fs::path& library) { return is_named(library, start); });
    if (found != libraries.end()) return fs::canonical(*found);
  }
  return std::nullopt;
}

LibraryName release_of(const fs::path& mpi_file) {
  const MpiLibrary* const library = mpi_library_of_file(mpi_file);
  return library != nullptr ? library->name() : mpi_file.filename().string();
}

MpiInstallation presumed_installation(const HelperInput& input) {
  std::error_code missing;
  const fs::path launcher = fs::canonical(find_program("mpirun", input), missing);
  const fs::path prefix = launcher.parent_path().parent_path();
  std::vector<std::string> folders = split_list(input.variable("LD_LIBRARY_PATH"), ':');
  if (!prefix.empty()) folders.insert(folders.end(), {prefix / "lib", prefix / "lib64"});
  for (const std::string& folder : folders) {
    for (const char* const name : {"libmpi.so.40", "libmpi.so"}) {
      const fs::path file = fs::canonical(fs::path(folder) / name, missing);
      if (!file.empty()) return {input.variables(), file, libraries_of(file, input)};
    }
  }
  return {input.variables(), launcher};
}

}  // namespace sadvise::helper
