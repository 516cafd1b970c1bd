#include "plugin/helper/own_tuning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <utility>

#include "advisor/formats/mpi_variables.hpp"
#include "advisor/formats/script_tuning.hpp"

namespace sadvise::helper {
namespace {

namespace fs = std::filesystem;

/// The start of a file, or nothing if it cannot be read. Slurm's own limit on a batch script is 4 MiB.
std::string start_of(const fs::path& path, std::size_t max_bytes = std::size_t{4} << 20U) {
  std::error_code unreadable;
  const std::uintmax_t size = fs::file_size(path, unreadable);
  std::string content(unreadable ? 0 : std::min<std::uintmax_t>(size, max_bytes), '\0');
  if (!content.empty() && !std::ifstream(path, std::ios::binary).read(content.data(), std::ssize(content)))
    return {};
  return content;
}

/// A script's text with that of the files it includes by a plain path, two levels deep. Empty for a binary.
std::string script_text(const fs::path& program, const Facts& facts) {
  constexpr std::size_t max_included_bytes = 64U << 10U;
  std::string text = start_of(program, 2) == "#!" ? start_of(program) : "";
  std::size_t searched = 0;
  for (int level = 0; level < 2; ++level) {
    for (const std::string& path :
         files_sourced_by(text.substr(std::exchange(searched, text.size())), facts.variables())) {
      text.append("\n").append(start_of(path, max_included_bytes));
    }
  }
  return text;
}

/// mpirun asks nobody, so a script's own words can only be honoured by giving it no hints.
bool restricts_advice(const std::string& script) {
  return std::ranges::any_of(split_list(script, '\n'), [](const std::string& line) {
    const std::size_t setting = line.find("SADVISE=");
    return !line.starts_with('#') && setting != std::string::npos &&
           (line.find("off", setting) != std::string::npos ||
            line.find("exact", setting) != std::string::npos);
  });
}

std::vector<TextFile> parameter_files(const Facts& facts, const std::optional<LinkedMpi>& mpi) {
  const fs::path home = facts.variable("HOME");
  std::vector<fs::path> paths{home / ".openmpi/mca-params.conf", home / ".mpich.conf", "/etc/mpich.conf"};
  // Behind a wrapper, the installation is most likely that of the job's mpirun.
  std::error_code missing;
  const fs::path inside_prefix = mpi ? mpi->file : fs::canonical(find_program("mpirun", facts), missing);
  const fs::path prefix = inside_prefix.parent_path().parent_path();
  for (const fs::path& folder : {prefix / "etc", fs::path("/etc/openmpi")}) {
    paths.push_back(folder / "openmpi-mca-params.conf");
    paths.push_back(folder / "openmpi-mca-params-override.conf");
  }
  std::vector<TextFile> files;
  files.reserve(paths.size());
  for (const fs::path& path : paths) files.push_back({path, start_of(path)});
  return files;
}

bool switches_hcoll_off(const Facts& facts, const std::vector<TextFile>& files) {
  std::string settings =
      fmt::format("coll_hcoll_enable={}\ncoll={}\n", facts.variable("OMPI_MCA_coll_hcoll_enable"),
                  facts.variable("OMPI_MCA_coll"));
  for (const TextFile& file : files) settings += file.content + '\n';
  std::erase(settings, ' ');
  return std::ranges::any_of(split_list(settings, '\n'), [](const std::string& line) {
    return line == "coll_hcoll_enable=0" ||
           (line.starts_with("coll=^") && line.find("hcoll") != std::string::npos);
  });
}

Reason tuned_by(std::string_view who, std::string_view setting) {
  return {"own_tuning", fmt::format("{:.200} sets {:.100}", who, setting)};
}

}  // namespace

std::optional<Reason> find_own_tuning(const Facts& facts, const fs::path& program,
                                      const std::optional<LinkedMpi>& mpi) {
  for (const auto& [name, value] : facts.variables()) {
    if (tunes_collectives(name, value)) return tuned_by("the job's environment", name);
  }
  const auto exported = facts.options().find("export");
  const std::string command = fmt::format("{} {}", exported == facts.options().end() ? "" : exported->second,
                                          fmt::join(facts.all("argument"), " "));
  if (const auto setting = find_tuning_in_script(command)) return tuned_by("the command line", *setting);
  const std::string script = script_text(program, facts);
  if (const auto setting = find_tuning_in_script(script)) return tuned_by("the job's script", *setting);
  if (facts.text("event") == "batch" && restricts_advice(script))
    return tuned_by("the job's script", "SADVISE");

  const std::vector<TextFile> files = parameter_files(facts, mpi);
  for (const TextFile& file : files) {
    if (const auto setting = find_collective_tuning(file)) return tuned_by(file.name, *setting);
  }
  if (mpi && mpi->has_hcoll && !switches_hcoll_off(facts, files)) {
    return Reason{"vendor_component", "hcoll takes the collectives over from Open MPI"};
  }
  return std::nullopt;
}

}  // namespace sadvise::helper
