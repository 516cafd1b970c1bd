#include <fmt/core.h>

#include <algorithm>

#include "advisor/command/doctor/checks.hpp"
#include "advisor/mpi/libraries.hpp"
#include "advisor/mpi/tuning.hpp"

namespace sadvise::command {
namespace {

/// Runs `program` in a shell, after loading the module that the site maps to the library, if there is one.
std::vector<std::string> ask_library(const std::string& name, const std::string& program,
                                     const Config& config) {
  const auto mapped =
      std::ranges::find_if(config.mpi_modules, [&](const auto& entry) { return entry.second == name; });
  if (mapped == config.mpi_modules.end()) return output_lines({"sh", "-c", program});
  return output_lines({"bash", "-lc", R"(module load "$1" && )" + program, "bash", mapped->first});
}

/// The first variable with which the library's module, or this shell, tunes its collectives.
std::optional<std::string> tuning_variable_of(const MpiLibrary& library, const Config& config) {
  for (const std::string& line : ask_library(library.name(), "env", config)) {
    const std::size_t equals = line.find('=');
    if (equals != std::string::npos && tunes_collectives(line.substr(0, equals), line.substr(equals + 1)))
      return line.substr(0, equals);
  }
  return std::nullopt;
}

Check check_library(const std::string& name, const Config& config) {
  const MpiLibrary* const library = find_mpi_library(name);
  if (library == nullptr)
    return {name, Result::warning,
            "it is not one that gets hints, and neither does a step that may be using it"};
  const auto [command, version_line] = library->version_command();
  const std::vector<std::string> output = ask_library(name, command, config);
  const std::vector<std::string> versions = text_after(version_line, output);
  const std::string advice = "; load its module, or name that under mpi_modules, and ask again";
  if (versions.empty()) return {name, Result::warning, "it was not found here" + advice};
  const std::string version = versions[0].substr(0, versions[0].find(' '));
  if (!(version + '.').starts_with(name.substr(name.find('-') + 1) + '.'))
    return {name, Result::warning, fmt::format("release {} was found in its place{}", version, advice)};

  if (const auto problem = library->problem_in(output))
    return {name, problem->is_permanent ? Result::failed : Result::warning, version + " " + problem->text};
  if (const auto variable = tuning_variable_of(*library, config))
    return {name, Result::warning,
            fmt::format("{} is tuned by {}, which wins over hints", version, *variable)};
  if (!config.hints_directory && (library->takes_rules_file() || !library->is_default_known()))
    return {name, Result::warning, version + " gets no hints without a hints_directory"};
  if (!library->is_default_known())
    return {name, Result::ok, version + " takes hints from the preload, where timings show a gain"};
  return {name, Result::ok, version + " takes hints"};
}

}  // namespace

std::vector<Check> check_mpi_libraries(const Config& config) {
  std::vector<Check> checks;
  checks.reserve(config.mpi.size());
  for (const std::string& name : config.mpi) checks.push_back(check_library(name, config));
  return checks;
}

}  // namespace sadvise::command
