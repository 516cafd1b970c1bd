#include "plugin/helper/own_tuning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <utility>

#include "advisor/formats/mpi_variables.hpp"
#include "advisor/formats/script_tuning.hpp"
#include "advisor/formats/words.hpp"

namespace sadvise::helper {
namespace {

namespace fs = std::filesystem;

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

/// Without comments, with continued lines joined, and with spaces for tabs.
std::vector<std::string> commands_of(std::string text) {
  std::ranges::replace(text, '\t', ' ');
  std::vector<std::string> commands;
  bool is_continued = false;
  for (const std::string& line : split_list(text, '\n')) {
    if (line.starts_with('#')) continue;
    (is_continued ? commands.back() : commands.emplace_back()).append(line).push_back(' ');
    is_continued = line.ends_with('\\');
  }
  return commands;
}

/// What a script sets $SADVISE to.
std::vector<std::string> words_set_in(std::string script) {
  std::erase_if(script, [](char letter) { return letter == '"' || letter == '\''; });
  std::vector<std::string> values;
  for (const std::string& command : commands_of(script)) {
    for (const std::string_view setting : {"SADVISE=", "setenv SADVISE "}) {
      for (std::size_t start = 0; (start = command.find(setting, start)) != std::string::npos;) {
        start += setting.size();
        values.push_back(command.substr(start, command.find_first_of(" ;&|)", start) - start));
      }
    }
  }
  return values;
}

/// A word that is not known, or that the shell has yet to expand, may mean `off`.
bool may_say_off(const std::string& words) {
  try {
    return read_words(words).off;
  } catch (const Error&) {
    return true;
  }
}

/// mpirun asks nobody, so a script's own words can only be honoured by giving it no hints.
bool restricts_advice(const std::string& script) {
  return std::ranges::any_of(words_set_in(script), [](const std::string& words) {
    return may_say_off(words) || lower_case(words).find("exact") != std::string::npos;
  });
}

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

std::string start_of(const fs::path& path, std::size_t max_bytes) {
  std::error_code unreadable;
  const std::uintmax_t size = fs::file_size(path, unreadable);
  std::string content(unreadable ? 0 : std::min<std::uintmax_t>(size, max_bytes), '\0');
  if (!content.empty() && !std::ifstream(path, std::ios::binary).read(content.data(), std::ssize(content)))
    return {};
  return content;
}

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

std::optional<Reason> find_own_launch(const Facts& facts, const fs::path& script) {
  if (const std::string exported = lower_case(facts.variable("SLURM_EXPORT_ENV"));
      !exported.empty() && !(exported + ',').starts_with("all,"))
    return Reason{"not_exported", "--export keeps variables from mpirun's daemons"};
  std::string text = script_text(script, facts);
  if (std::ranges::any_of(words_set_in(text), may_say_off))
    return Reason{"own_launch", "the job's script may set SADVISE to off"};
  for (const auto& [name, value] : facts.variables()) {
    // Slurm itself sets these, to have launchers use it.
    const bool chooses_slurm = value == "slurm" || name.ends_with("_EXTRA_ARGS");
    if (!chooses_slurm && (name.find("_MCA_plm") != std::string::npos || name.starts_with("HYDRA_")))
      text += fmt::format("\n{}=", name);
  }
  for (const TextFile& file : parameter_files(facts, std::nullopt)) text += '\n' + file.content;
  for (const std::string& command : commands_of(text)) {
    if (const auto sign = sign_of_own_launch(command))
      return Reason{"own_launch",
                    fmt::format("with `{}`, mpirun may not give it to every rank", trimmed(*sign))};
  }
  return std::nullopt;
}

}  // namespace sadvise::helper
