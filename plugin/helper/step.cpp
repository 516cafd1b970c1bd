#include "plugin/helper/step.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "advisor/formats/config/words.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "advisor/mpi/libraries.hpp"
#include "plugin/helper/mpi_symbols.hpp"
#include "plugin/helper/own_tuning.hpp"
#include "plugin/helper/preload.hpp"
#include "plugin/helper/script.hpp"

namespace sadvise::helper {
namespace {

/// Why variables might not reach every rank of the step. Ranks that differ in their hints pick different
/// algorithms, and hang.
std::optional<Reason> delivery_obstacle(const HelperInput& input) {
  const auto& options = input.options();
  if (options.contains("het-job") || options.contains("multi-prog") ||
      input.variables().contains("SLURM_HET_SIZE")) {
    return ReasonCode::mixed_step;
  }
  if (const auto exported = options.find("export");
      exported != options.end() && !lower_case(exported->second + ',').starts_with("all,")) {
    return ReasonCode::not_exported;
  }
  return std::nullopt;
}

/// Whether the site gives it to this step unasked: to a program that links a library which it serves, or to a
/// script that may start one with mpirun.
bool is_preload_due(const Program& program, const HelperInput& input, const Config& config) {
  const Policy site = config.policy_for(input.variable("SLURM_JOB_PARTITION"));
  if (site.preload != Preloading::linked || !site.hints) return false;
  if (input.text("event") == "batch")
    return std::ranges::any_of(commands_of(script_text(program.file, input)), names_launcher);
  const auto mpi = linked_mpi(program.libraries);
  return mpi && mpi_library_of_file(*mpi) != nullptr;
}

std::optional<Reason> preload_obstacle(const Program& program, const HelperInput& input,
                                       const Config& config) {
  const AdviseOptions advise_options = advise_options_of(input, config);
  if (advise_options.off || (!advise_options.mpi && !is_preload_due(program, input, config)))
    return Reason{ReasonCode::not_asked, "the words on the job's side do not ask for it"};
  if (auto reason = delivery_obstacle(input)) return reason;
  if (auto reason = find_loader_obstacle(program.file, input, config)) return reason;
  if (auto reason = find_program_obstacle(program.file, program.libraries)) return reason;
  if (auto reason = advise_options.mpi ? std::nullopt : find_doubt(program.file, program.libraries, input))
    return reason;
  const std::string& event = input.text("event");
  return event == "batch" || event == "launcher" ? find_own_launch(input, program.file) : std::nullopt;
}

/// The libraries that the site maps the job's loaded modules to, by full name or else by the name before the
/// slash.
std::vector<std::string> libraries_of_modules(const HelperInput& input, const Config& config) {
  std::vector<std::string> names;
  for (const std::string& module : split_list(input.variable("LOADEDMODULES"), ':')) {
    auto found = config.mpi_modules.find(module);
    if (found == config.mpi_modules.end())
      found = config.mpi_modules.find(module.substr(0, module.find('/')));
    if (found != config.mpi_modules.end()) names.push_back(found->second);
  }
  return names;
}

/// A batch script may yet load any module, so for it those that are loaded now say nothing.
std::vector<std::string> possible_libraries(const std::optional<std::filesystem::path>& mpi,
                                            const HelperInput& input, const Config& config) {
  if (mpi) return {release_of(*mpi)};
  const std::vector<std::string> mapped = libraries_of_modules(input, config);
  return mapped.empty() || input.text("event") == "batch" ? config.mpi : mapped;
}

/// From SLURM_TASKS_PER_NODE, such as "4(x3),2".
std::uint64_t count_tasks(const std::string& tasks_per_node) {
  std::uint64_t tasks = 0;
  for (const std::string& group : split_list(tasks_per_node)) {
    const std::size_t times = group.find("(x");
    const std::string repeats =
        times == std::string::npos ? "1" : group.substr(times + 2, group.size() - times - 3);
    tasks += parse_count(group.substr(0, times)).value_or(0) * parse_count(repeats).value_or(0);
  }
  return tasks;
}

}  // namespace

SlurmOptions shareable_options(const HelperInput& input) {
  SlurmOptions options;
  for (const auto& [name, value] : input.options())
    options[name] = needs_value(name) || name == "account" ? value : "";
  return options;
}

AdviseOptions advise_options_of(const HelperInput& input, const Config& config) {
  try {
    AdviseOptions advise_options =
        read_words(config.policy_for(input.variable("SLURM_JOB_PARTITION")).advise);
    for (const std::string& source : input.words()) advise_options = read_words(source, advise_options);
    return advise_options;
  } catch (const Error&) {
    return {.off = true};
  }
}

Program program_of(const HelperInput& input) {
  const std::filesystem::path file = find_program(input.text("argument"), input);
  return {file, libraries_of(file, input)};
}

protocol::Step describe_step(const Program& program, const HelperInput& input, const Config& config) {
  const auto mpi = linked_mpi(program.libraries);
  protocol::Step step{.job = input.all("job").empty() ? 0 : static_cast<std::uint32_t>(input.number("job")),
                      .token = input.variable("SLURM_SPANK_SADVISE_TOKEN"),
                      .words = input.words(),
                      .partition = input.variable("SLURM_JOB_PARTITION"),
                      .account = input.variable("SLURM_JOB_ACCOUNT"),
                      .allocation = input.variable("SLURM_JOB_NODELIST"),
                      .program = std::filesystem::path(input.text("argument")).filename(),
                      .links_mpi = mpi.has_value(),
                      .no_hints = delivery_obstacle(input),
                      .knows_preload = true,
                      .no_preload = preload_obstacle(program, input, config),
                      .array_job = input.variable("SLURM_ARRAY_JOB_ID"),
                      .array_task = input.variable("SLURM_ARRAY_TASK_ID")};
  step.is_mpi3 = mpi && !step.no_preload && !has_large_counts(*mpi);
  // Without the preload `exact` gives no hints anyway, so many steps can skip the slow search for the user's
  // own tuning below.
  if (advise_options_of(input, config).level == Level::exact && step.no_preload)
    step.no_hints = ReasonCode::level_exact;
  const bool may_get_advice = !step.no_hints;
  for (const std::string& name : possible_libraries(mpi, input, config)) {
    const bool takes_hints = find_mpi_library(name) != nullptr;
    if (takes_hints && std::ranges::count(config.mpi, name) > 0) {
      step.libraries.push_back(name);
    } else if (!step.no_hints) {
      step.no_hints = {ReasonCode::unknown_library,
                       fmt::format("the step {} {}, which {}", mpi ? "links" : "may be using", name,
                                   takes_hints ? "the site does not list" : "gets no hints")};
    }
  }
  if (!may_get_advice || (step.no_hints && (step.no_preload || step.libraries.empty()))) return step;

  const MpiInstallation installation =
      mpi ? MpiInstallation{input.variables(), *mpi, program.libraries} : presumed_installation(input);
  const std::optional<Reason> tuning = find_own_tuning(input, program.file, installation);
  if (tuning) step.no_hints = tuning;
  step.takes_table =
      !step.no_preload && (!tuning || !find_own_tuning(input, program.file, installation, Vendors::ignore));
  return step;
}

protocol::Launch describe_launch(const HelperInput& input, const Config& config,
                                 std::optional<protocol::Step> described) {
  const auto count = [&](const std::string& key) { return static_cast<std::uint32_t>(input.number(key)); };
  protocol::Launch launch{described ? std::move(*described) : describe_step(program_of(input), input, config),
                          count("step"), count("nodes"), count("tasks")};
  const auto spread = input.options().find("distribution");
  if (spread == input.options().end() || spread->second.starts_with("block") || launch.tasks <= launch.nodes)
    return launch;
  if (launch.step.takes_table || !launch.step.no_hints)
    launch.step.no_hints = {ReasonCode::own_layout, "the step's --distribution is not modelled"};
  launch.step.takes_table = false;
  return launch;
}

protocol::Launch describe_batch_script(const HelperInput& input, const Config& config) {
  protocol::Launch launch{describe_step(program_of(input), input, config)};
  launch.step.program.clear();
  launch.nodes = count_hostlist(launch.step.allocation);
  launch.tasks = count_tasks(input.variable("SLURM_TASKS_PER_NODE"));
  return launch;
}

}  // namespace sadvise::helper
