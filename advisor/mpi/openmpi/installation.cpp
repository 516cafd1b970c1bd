#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "advisor/formats/text/text.hpp"
#include "advisor/mpi/openmpi/parts.hpp"

namespace sadvise::openmpi {
namespace {

namespace fs = std::filesystem;

const fs::path* library_named(std::string_view start, const MpiInstallation& installation) {
  const auto found = std::ranges::find_if(installation.libraries, [&](const fs::path& library) {
    return library.filename().string().starts_with(start);
  });
  return found == installation.libraries.end() ? nullptr : &*found;
}

/// Open MPI's folder of settings is chosen when it is built, and stands among the strings of libopen-pal.
std::vector<fs::path> folders_named_in(const fs::path& library) {
  std::vector<fs::path> folders;
  const std::string content = read_file_start(library, std::size_t{16} << 20U);
  constexpr std::string_view path_start{"\0/", 2};
  for (std::size_t at = 0; (at = content.find(path_start, at)) != std::string::npos;) {
    const std::string_view text = &content[++at];
    if (text.size() > 3 &&
        std::ranges::all_of(text, [](char letter) { return letter >= ' ' && letter <= '~'; }))
      folders.emplace_back(text);
  }
  return folders;
}

std::set<fs::path> settings_folders(const MpiInstallation& installation) {
  std::set<fs::path> folders{installation.variable("OPAL_SYSCONFDIR"), installation.variable("MPI_SYSCONFIG"),
                             installation.variable("OPAL_PREFIX") + "/etc",
                             installation.file.parent_path().parent_path() / "etc"};
  // Debian has /etc/openmpi, and Red Hat /etc/openmpi-x86_64.
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::directory_iterator("/etc", missing)) {
    if (entry.path().filename().string().starts_with("openmpi")) folders.insert(entry);
  }
  if (const fs::path* const open_pal = library_named("libopen-pal.", installation)) {
    for (const fs::path& folder : folders_named_in(*open_pal)) folders.insert(folder);
  }
  std::erase_if(folders, [](const fs::path& folder) { return !folder.is_absolute(); });
  return folders;
}

bool switches_hcoll_off(const MpiInstallation& installation, const std::vector<TextFile>& files) {
  std::string settings =
      fmt::format("coll_hcoll_enable={}\ncoll={}\n", installation.variable("OMPI_MCA_coll_hcoll_enable"),
                  installation.variable("OMPI_MCA_coll"));
  for (const TextFile& file : files) settings += file.content + '\n';
  std::erase(settings, ' ');
  return std::ranges::any_of(split_list(settings, '\n'), [](const std::string& line) {
    return line == "coll_hcoll_enable=0" ||
           (line.starts_with("coll=^") && line.find("hcoll") != std::string::npos);
  });
}

}  // namespace

std::vector<fs::path> settings_files(const MpiInstallation& installation) {
  std::vector<fs::path> paths{fs::path(installation.variable("HOME")) / ".openmpi/mca-params.conf"};
  for (const fs::path& folder : settings_folders(installation)) {
    paths.push_back(folder / "openmpi-mca-params.conf");
    paths.push_back(folder / "openmpi-mca-params-override.conf");
  }
  return paths;
}

bool uses_hcoll(const MpiInstallation& installation, const std::vector<TextFile>& settings) {
  std::error_code missing;
  const bool has_hcoll = library_named("libhcoll.", installation) != nullptr ||
                         fs::exists(installation.file.parent_path() / "openmpi/mca_coll_hcoll.so", missing);
  return has_hcoll && !switches_hcoll_off(installation, settings);
}

}  // namespace sadvise::openmpi
