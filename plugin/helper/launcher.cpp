#include "plugin/helper/launcher.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "advisor/formats/text/text.hpp"
#include "advisor/mpi/hint_files.hpp"
#include "plugin/helper/preload.hpp"
#include "plugin/helper/step.hpp"

namespace sadvise::helper {
namespace {

/// The first word that names a program. If that is an option's value instead, it links no MPI, and the ranks
/// just go without the preload. Empty where mpirun is told to look elsewhere.
std::filesystem::path launched_program(const HelperInput& input) {
  bool is_value = false;
  for (const std::string& word : input.all("argument")) {
    if (is_one_of(word, {"-wd", "--wd", "-wdir", "--wdir", "-gwdir", "-path", "--path", "-gpath"})) return {};
    const bool is_option = word.starts_with('-');
    std::filesystem::path file = is_option || is_value ? "" : find_program(word, input);
    std::error_code missing;
    if (std::filesystem::is_regular_file(file, missing) && access(file.c_str(), X_OK) == 0) return file;
    is_value = is_option && (word.ends_with("-by") || word.ends_with("-to"));
  }
  return {};
}

/// The variables that the script was given, as far as it has left them alone.
std::vector<std::string> given_variables(const HelperInput& input) {
  constexpr std::string_view marker = "SADVISE_SET_";
  std::vector<std::string> names;
  for (const auto& [name, value] : input.variables()) {
    if (name.starts_with(marker) && input.variable(name.substr(marker.size())) == value)
      names.push_back(name.substr(marker.size()));
  }
  return names;
}

}  // namespace

Response answer_launcher(const HelperInput& input, const Config& config) {
  const std::filesystem::path file = launched_program(input);
  const protocol::Step step = describe_step({file, libraries_of(file, input)}, input, config);
  const bool is_preloaded = step.links_mpi && !step.no_preload;
  const bool is_tuned = step.no_hints && step.no_hints->code == ReasonCode::own_tuning;
  const auto is_kept = [&](const std::string& name) {
    if (name == "ASAN_OPTIONS") return false;
    if (name == "SADVISE_MPI_TABLE") return is_preloaded && step.takes_table;
    if (name.starts_with("SADVISE_MPI_") && name != "SADVISE_MPI_RULES") return is_preloaded;
    // The rest are library hints. Somebody who tunes Open MPI may have set one of them to the same value.
    return !is_preloaded || (is_tuned && name.ends_with("use_dynamic_rules"));
  };

  Response response;
  for (const std::string& name : given_variables(input)) {
    if (is_kept(name)) continue;
    response.lines.insert(response.lines.end(), {"unset " + name, "unset SADVISE_SET_" + name});
  }
  if (!is_preloaded) {
    response.lines.emplace_back("unset SADVISE_SET_LD_PRELOAD");
    return response;
  }
  // Some launchers give their own environment to every rank, so a node's plugin cannot mend a path that is
  // missing there. The installed file depends on no mount.
  const std::string library = installed_library(installed_preload_name(step.is_mpi3));
  const std::string before = input.variable("LD_PRELOAD");
  response.lines.push_back(fmt::format("set LD_PRELOAD={}{}{}", before, before.empty() ? "" : ":", library));
  response.lines.push_back("set SADVISE_SET_LD_PRELOAD=" + library);
  return response;
}

}  // namespace sadvise::helper
