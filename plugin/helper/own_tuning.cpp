#include "plugin/helper/own_tuning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "advisor/formats/text/text.hpp"
#include "advisor/mpi/libraries.hpp"
#include "advisor/mpi/tuning.hpp"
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
  for (const char* const sign : {"LD_PRELOAD", " : "}) {
    if (names_launcher(command) && command.find(sign) != std::string::npos) return sign;
  }
  return std::nullopt;
}

/// Whether a command may act on LD_PRELOAD being unset, as ${LD_PRELOAD:-libown.so} does.
bool tests_preload_list(const std::string& command) {
  constexpr std::array signs{"[ ",        "test ",    "case ",     "$?LD_",
                             "PRELOAD:-", "PRELOAD-", "PRELOAD:=", "{LD_PRELOAD="};
  return contains(command, "LD_PRELOAD") &&
         std::ranges::any_of(signs, [&](const char* sign) { return contains(command, sign); });
}

/// The text with the settings of UCC and hcoll renamed to ones that mean nothing.
std::string without_vendors(std::string text) {
  for (const char* const prefix : {"coll_ucc_", "coll_hcoll_"}) {
    for (std::size_t at = 0; (at = text.find(prefix, at)) != std::string::npos;) text[at] = '_';
  }
  return text;
}

Reason tuned_by(std::string_view who, std::string_view setting) {
  return {ReasonCode::own_tuning, fmt::format("{:.200} sets {:.100}", who, setting)};
}

}  // namespace

std::optional<Reason> find_own_tuning(const HelperInput& input, const fs::path& program,
                                      const MpiInstallation& installation, Vendors vendors) {
  const auto seen = [&](const std::string& text) {
    return vendors == Vendors::count ? text : without_vendors(text);
  };
  for (const auto& [name, value] : input.variables()) {
    const auto marker = input.variables().find("SADVISE_SET_" + name);
    const bool is_ours = marker != input.variables().end() && marker->second == value;
    if (!is_ours && tunes_collectives(seen(name), value)) return tuned_by("the job's environment", name);
  }
  const auto exported = input.options().find("export");
  const std::string command = fmt::format("{} {}", exported == input.options().end() ? "" : exported->second,
                                          fmt::join(input.all("argument"), " "));
  if (const auto setting = find_tuning_in_script(seen(command)))
    return tuned_by("the command line", *setting);
  const std::string script = script_text(program, input);
  if (const auto setting = find_tuning_in_script(seen(script))) return tuned_by("the job's script", *setting);
  // mpirun does not ask the daemon, so a script that restricts $SADVISE can only be honoured by giving it no
  // hints.
  if (input.text("event") == "batch" && restricts_advice(script))
    return tuned_by("the job's script", "SADVISE");

  const std::vector<TextFile> files = read_settings_files(installation);
  for (const TextFile& file : files) {
    if (const auto setting = find_collective_tuning({file.name, seen(file.content)}))
      return tuned_by(file.name, *setting);
  }
  if (vendors == Vendors::ignore) return std::nullopt;
  for (const auto& library : mpi_libraries()) {
    if (auto reason = library->vendor_obstacle(installation, files)) return reason;
  }
  return std::nullopt;
}

bool names_launcher(const std::string& text) {
  return std::ranges::any_of(
      std::array{"mpirun", "mpiexec", "orterun", "prterun"},
      [lower = lower_case(text)](const char* launcher) { return contains(lower, launcher); });
}

std::optional<Reason> find_own_launch(const HelperInput& input, const fs::path& script) {
  if (const std::string exported = lower_case(input.variable("SLURM_EXPORT_ENV"));
      !exported.empty() && !(exported + ',').starts_with("all,"))
    return Reason{ReasonCode::not_exported, "--export keeps variables from mpirun's daemons"};
  std::string text = script_text(script, input);
  if (input.text("event") == "launcher")
    text += fmt::format("\nmpirun {}", fmt::join(input.all("argument"), " "));
  if (may_turn_advice_off(text))
    return Reason{ReasonCode::own_launch, "the job's script may set SADVISE to off"};
  for (const auto& [name, value] : input.variables()) {
    // Slurm itself sets these, to have launchers use it.
    const bool chooses_slurm = value == "slurm" || name.ends_with("_EXTRA_ARGS");
    if (!chooses_slurm && (name.find("_MCA_plm") != std::string::npos || name.starts_with("HYDRA_")))
      text += fmt::format("\n{}=", name);
  }
  for (const TextFile& file : read_settings_files(presumed_installation(input))) text += '\n' + file.content;
  for (const std::string& command : commands_of(text)) {
    if (tests_preload_list(command))
      return Reason{ReasonCode::own_preload, "the job's script looks whether LD_PRELOAD is set"};
    if (const auto sign = sign_of_own_launch(command))
      return Reason{ReasonCode::own_launch,
                    fmt::format("with `{}`, mpirun may not give it to every rank", trimmed(*sign))};
  }
  return std::nullopt;
}

}  // namespace sadvise::helper
