#include "plugin/helper/own_tuning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "advisor/formats/mpi_variables.hpp"
#include "advisor/formats/script_tuning.hpp"
#include "plugin/helper/script.hpp"

namespace sadvise::helper {
namespace {

namespace fs = std::filesystem;

/// What in a command may keep a variable from some of mpirun's ranks.
std::optional<std::string_view> sign_of_own_launch(const std::string& command) {
  constexpr std::array anywhere{
      "plm ",        "plm=",          "plm_rsh",        "plm_ssh",     "-host",          "-H ",
      "machinefile", "rankfile",      "-launcher",      "bootstrap",   "HYDRA_LAUNCHER", "HYDRA_BOOTSTRAP",
      "envnone",     "envlist",       "-app ",          "-configfile", " : -",           " : \\",
      "_EXPORT_ENV", "-x LD_PRELOAD", "env LD_PRELOAD "};
  for (const char* const sign : anywhere) {
    if (command.find(sign) != std::string::npos) return sign;
  }
  const bool starts_ranks = std::ranges::any_of(std::array{"mpirun", "mpiexec", "orterun", "prterun"},
                                                [text = lower_case(command)](const char* launcher) {
                                                  return text.find(launcher) != std::string::npos;
                                                });
  for (const char* const sign : {"LD_PRELOAD", " : "}) {
    if (starts_ranks && command.find(sign) != std::string::npos) return sign;
  }
  return std::nullopt;
}

/// Open MPI's folder of settings is chosen when it is built, and stands among the strings of libopen-pal.
std::vector<fs::path> folders_named_in(const fs::path& library) {
  std::vector<fs::path> folders;
  const std::string content = start_of(library, std::size_t{16} << 20U);
  constexpr std::string_view path_start{"\0/", 2};
  for (std::size_t at = 0; (at = content.find(path_start, at)) != std::string::npos;) {
    const std::string_view text = &content[++at];
    if (text.size() > 3 &&
        std::ranges::all_of(text, [](char letter) { return letter >= ' ' && letter <= '~'; }))
      folders.emplace_back(text);
  }
  return folders;
}

std::set<fs::path> settings_folders(const Facts& facts, const std::optional<LinkedMpi>& mpi) {
  std::set<fs::path> folders{facts.variable("OPAL_SYSCONFDIR"), facts.variable("MPI_SYSCONFIG"),
                             facts.variable("OPAL_PREFIX") + "/etc"};
  // Debian has /etc/openmpi, and Red Hat /etc/openmpi-x86_64.
  std::error_code missing;
  for (const fs::path& entry : fs::directory_iterator("/etc", missing)) {
    if (entry.filename().string().starts_with("openmpi")) folders.insert(entry);
  }
  const fs::path inside_prefix = mpi ? mpi->file : fs::canonical(find_program("mpirun", facts), missing);
  folders.insert(inside_prefix.parent_path().parent_path() / "etc");
  if (mpi && mpi->open_pal) {
    for (const fs::path& folder : folders_named_in(*mpi->open_pal)) folders.insert(folder);
  }
  std::erase_if(folders, [](const fs::path& folder) { return !folder.is_absolute(); });
  return folders;
}

std::vector<TextFile> parameter_files(const Facts& facts, const std::optional<LinkedMpi>& mpi) {
  const fs::path home = facts.variable("HOME");
  std::vector<fs::path> paths{home / ".openmpi/mca-params.conf", home / ".mpich.conf", "/etc/mpich.conf"};
  for (const fs::path& folder : settings_folders(facts, mpi)) {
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
  // mpirun asks nobody, so a script's own words can only be honoured by giving it no hints.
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

std::optional<Reason> find_own_launch(const Facts& facts, const fs::path& script) {
  if (const std::string exported = lower_case(facts.variable("SLURM_EXPORT_ENV"));
      !exported.empty() && !(exported + ',').starts_with("all,"))
    return Reason{"not_exported", "--export keeps variables from mpirun's daemons"};
  std::string text = script_text(script, facts);
  if (may_turn_advice_off(text)) return Reason{"own_launch", "the job's script may set SADVISE to off"};
  for (const auto& [name, value] : facts.variables()) {
    // Slurm itself sets these, to have launchers use it.
    const bool chooses_slurm = value == "slurm" || name.ends_with("_EXTRA_ARGS");
    if (!chooses_slurm && (name.find("_MCA_plm") != std::string::npos || name.starts_with("HYDRA_")))
      text += fmt::format("\n{}=", name);
  }
  for (const TextFile& file : parameter_files(facts, presumed_mpi(facts))) text += '\n' + file.content;
  for (const std::string& command : commands_of(text)) {
    if (const auto sign = sign_of_own_launch(command))
      return Reason{"own_launch",
                    fmt::format("with `{}`, mpirun may not give it to every rank", trimmed(*sign))};
  }
  return std::nullopt;
}

}  // namespace sadvise::helper
