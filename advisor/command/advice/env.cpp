#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "advisor/command/command.hpp"
#include "advisor/formats/text/table.hpp"
#include "advisor/protocol/advice.hpp"
#include "advisor/protocol/jobs.hpp"

namespace sadvise::command {
namespace {

std::string variable(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

void print_environment(const protocol::Environment& environment) {
  if (environment.variables.empty()) print_line("# No hints: " + environment.reason);
  for (const std::string& hint : environment.hints) print_line("# " + hint);
  for (const auto& [name, value] : environment.variables)
    print_line(fmt::format("export {}={}", name, quoted_for_shell(value)));
}

bool has_hints(const protocol::StepRow& step) { return step.hints.action == Action::offered; }

/// The hint variables of the step in an `id` such as "123.0", or else of the job's last step that had hints.
protocol::Environment environment_of(const protocol::JobRow& job, const std::string& id) {
  const std::size_t dot = id.find('.');
  const auto step = std::find_if(job.steps.rbegin(), job.steps.rend(), [&](const protocol::StepRow& each) {
    return dot == std::string::npos ? !each.variables.empty() : each.id == id.substr(dot + 1);
  });
  if (step == job.steps.rend() && dot != std::string::npos) throw Error("there is no record of step " + id);
  const std::string of_preload = "its algorithms were the preload's, and no variable repeats those";
  if (step == job.steps.rend())
    return {.reason =
                std::ranges::any_of(job.steps, has_hints) ? of_preload : "no step of the job was given any"};

  protocol::Environment environment{.reason = has_hints(*step) ? of_preload : "the step was given none"};
  for (const std::string& setting : step->variables) {
    environment.variables[setting.substr(0, setting.find('='))] = setting.substr(setting.find('=') + 1);
  }
  if (!environment.variables.empty())
    environment = {environment.variables, step->hint_summary, step->hints.reason.text};
  return environment;
}

class Env final : public Command {
  std::vector<Option> options() override {
    return {
        {"-j,--job,--from-job", "ID[.STEP]", "The hints that a past job got", into(job_)},
        {"-N,--nodelist", "LIST", "The nodes, in rank order (this allocation's)", into(request_.nodelist)},
        {"--tasks-per-node", "T", "Ranks on each (this allocation's, or 1)", into(tasks_per_node_)},
        {"--level", "LEVEL", "exact or fast (the site's)", into(request_.level)},
        {"--mpi", "LIBRARY", "The library (the site's first)", into_library(request_.library)}};
  }

  void run(Session& session) override {
    if (!job_.empty())
      return session.show(environment_of(session.ask(protocol::GetJob{job_}), job_), print_environment);
    if (request_.nodelist.empty()) {
      request_.nodelist = variable("SLURM_JOB_NODELIST");
      if (request_.nodelist.empty()) throw UsageError("outside an allocation, give --nodelist or --job");
      const std::string layout = variable("SLURM_TASKS_PER_NODE");
      request_.tasks_per_node = parse_count(layout.substr(0, layout.find_first_of("(,"))).value_or(1);
    }
    request_.tasks_per_node = tasks_per_node_.value_or(request_.tasks_per_node);
    session.show(session.ask(request_), print_environment);
  }

  protocol::GetEnvironment request_;
  std::optional<std::uint64_t> tasks_per_node_;
  std::string job_;
};

}  // namespace

std::shared_ptr<Command> env_command() { return std::make_shared<Env>(); }

}  // namespace sadvise::command
