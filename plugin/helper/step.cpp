#include "plugin/helper/step.hpp"

#include <fmt/core.h>

#include "advisor/formats/hostlist.hpp"
#include "advisor/formats/mpi_variables.hpp"

namespace sadvise::helper {
namespace {

/// Ranks that differ in their hints pick different algorithms, and hang.
std::optional<Reason> delivery_obstacle(const Facts& facts) {
  const auto& options = facts.options();
  if (options.contains("het-job") || options.contains("multi-prog") || facts.variables().contains("SLURM_HET_SIZE")) {
    return Reason{"mixed_step", "the step's ranks may not all get the same environment"};
  }
  if (const auto exported = options.find("export"); exported != options.end() && !lower_case(exported->second + ',').starts_with("all,")) {
    return Reason{"not_exported", "--export keeps variables from the tasks"};
  }
  return std::nullopt;
}

std::optional<Reason> own_tuning(const Facts& facts) {
  for (const auto& [name, value] : facts.variables()) {
    if (tunes_collectives(name, value)) return Reason{"own_tuning", fmt::format("the job sets {:.100} itself", name)};
  }
  return std::nullopt;
}

/// From SLURM_TASKS_PER_NODE, such as "4(x3),2".
std::uint64_t count_tasks(const std::string& tasks_per_node) {
  std::uint64_t tasks = 0;
  for (const std::string& group : split_list(tasks_per_node)) {
    const std::size_t times = group.find("(x");
    const std::string repeats = times == std::string::npos ? "1" : group.substr(times + 2, group.size() - times - 3);
    tasks += parse_count(group.substr(0, times)).value_or(0) * parse_count(repeats).value_or(0);
  }
  return tasks;
}

}  // namespace

protocol::Step describe_step(const Facts& facts, const Config& config) {
  protocol::Step step{.job = static_cast<std::uint32_t>(facts.number("job")),
                      .token = facts.variable("SLURM_SPANK_SADVISE_TOKEN"),
                      .words = facts.words(),
                      .partition = facts.variable("SLURM_JOB_PARTITION"),
                      .account = facts.variable("SLURM_JOB_ACCOUNT"),
                      .allocation = facts.variable("SLURM_JOB_NODELIST"),
                      .program = std::filesystem::path(facts.text("argument")).filename(),
                      .no_hints = delivery_obstacle(facts)};
  if (!step.no_hints) step.no_hints = own_tuning(facts);
  for (const std::string& name : config.mpi) {
    if (const auto library = find_named<Library>(name)) {
      step.libraries.push_back(*library);
    } else if (!step.no_hints) {
      step.no_hints = {"unknown_library", fmt::format("the step may be using {}, which gets no hints", name)};
    }
  }
  return step;
}

protocol::Launch describe_batch_script(const Facts& facts, const Config& config) {
  protocol::Launch launch{describe_step(facts, config)};
  launch.step.program.clear();
  launch.nodes = count_hostlist(launch.step.allocation);
  launch.tasks = count_tasks(facts.variable("SLURM_TASKS_PER_NODE"));
  return launch;
}

}  // namespace sadvise::helper
