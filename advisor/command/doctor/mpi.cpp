#include <fmt/core.h>

#include <algorithm>

#include "advisor/command/doctor/checks.hpp"
#include "advisor/mpi/libraries.hpp"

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
  if (!versions[0].starts_with(name.substr(name.find('-') + 1)))
    return {name, Result::warning, fmt::format("release {} was found in its place{}", versions[0], advice)};

  if (const auto problem = library->problem_in(output))
    return {name, problem->is_permanent ? Result::failed : Result::warning,
            versions[0] + " " + problem->text};
  if (library->takes_rules_file() && !config.hints_directory)
    return {name, Result::warning, versions[0] + " gets no hints without a hints_directory"};
  return {name, Result::ok, versions[0] + " takes hints"};
}

}  // namespace

std::vector<Check> check_mpi_libraries(const Config& config) {
  std::vector<Check> checks;
  checks.reserve(config.mpi.size());
  for (const std::string& name : config.mpi) checks.push_back(check_library(name, config));
  return checks;
}

}  // namespace sadvise::command
