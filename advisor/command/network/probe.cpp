#include <fmt/core.h>

#include "advisor/command/command.hpp"
#include "advisor/command/network/collective_timing.hpp"
#include "advisor/command/network/probe_job.hpp"
#include "advisor/command/network/progress_bar.hpp"
#include "advisor/formats/measurements/probe_lines.hpp"
#include "advisor/protocol/network.hpp"
#include "models/core/plural.hpp"

namespace sadvise::command {
namespace {

std::vector<Observation> observe(const protocol::ProbePlan& plan, ProbeJob job) {
  ProgressBar progress(fmt::format("Probing {} in {}", quantity(plan.nodes.size(), "node"),
                                   quantity(plan.rounds.size(), "round")));
  std::vector<Observation> observations;
  double rounds_done = 0;
  job.nodes = plan.nodes;
  job.arguments = {"network"};
  job.input = write_probe_plan(plan.rounds);
  job.run([&](const std::string& line) {
    if (line == probe_progress_line) progress.show(++rounds_done, static_cast<double>(plan.rounds.size()));
    if (auto observation = read_observation(line)) observations.push_back(std::move(*observation));
  });
  if (observations.empty())
    throw Error("the probe's job printed no measurement; was its output sent elsewhere?");
  return observations;
}

class Probe final : public Command {
  std::vector<Option> options() override {
    return {
        {"-N,--nodelist", "LIST", "These nodes, waiting for busy ones (the partition's idle nodes)",
         into(request_.nodelist)},
        {"-r,--partition", "NAME", "The partition to run in (the default one)", into(request_.partition)},
        {"--collectives", "", "Time MPI's algorithms, in place of the links", into(collectives_)},
        {"--budget", "SECONDS", "With --collectives: about how long to run (60)",
         into(request_.budget_seconds)},
        {"--tasks-per-node", "T", "With --collectives: ranks on each node (1)",
         into(request_.tasks_per_node)},
        {"--mpi", "LIBRARY", "With --collectives: the library to time (the site's first)",
         into_library(request_.library)},
        {"--program", "FILE", "A sadvise-probe that is built with another MPI library", into(job_.program)},
        {"srun-options", "OPTION", "After --: further options for srun, such as --mpi=pmix",
         [this](const std::string& option) { job_.srun_options.push_back(option); }, false, true}};
  }

  void run(Session& session) override {
    if (!request_.partition.empty()) job_.srun_options.push_back("--partition=" + request_.partition);
    if (collectives_) {
      session.show(session.ask(
          protocol::StoreTimings{time_collectives(session.ask(request_), request_.budget_seconds, job_)}));
    } else {
      const protocol::ProbePlan plan =
          session.ask(protocol::PlanProbe{request_.nodelist, request_.partition});
      session.show(protocol::Done{session.ask(protocol::StoreProbe{observe(plan, job_)}).summary});
    }
  }

  protocol::PlanTimings request_;
  bool collectives_ = false;
  ProbeJob job_;
};

}  // namespace

std::shared_ptr<Command> probe_command() { return std::make_shared<Probe>(); }

}  // namespace sadvise::command
