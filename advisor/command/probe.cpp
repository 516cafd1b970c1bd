#include <fmt/core.h>

#include "advisor/command/commands.hpp"
#include "advisor/command/probe_job.hpp"
#include "advisor/command/progress_bar.hpp"
#include "advisor/formats/probe_lines.hpp"
#include "advisor/protocol/network.hpp"

namespace sadvise::command {
namespace {

std::vector<Observation> observe(const protocol::ProbePlan& plan, const std::vector<std::string>& srun_options) {
  ProgressBar progress(fmt::format("Probing {} nodes in {} rounds", plan.nodes.size(), plan.rounds.size()));
  std::vector<Observation> observations;
  double rounds_done = 0;
  ProbeJob{plan.nodes, srun_options, {"network"}, write_probe_plan(plan.rounds)}.run([&](const std::string& line) {
    if (line == probe_progress_line) progress.show(++rounds_done, static_cast<double>(plan.rounds.size()));
    if (auto observation = read_observation(line)) observations.push_back(std::move(*observation));
  });
  if (observations.empty()) throw Error("the probe's job printed no measurement; was its output sent elsewhere?");
  return observations;
}

class Probe final : public Command {
  std::vector<Option> options() override {
    return {{"-N,--nodelist", "LIST", "These nodes, waiting for busy ones (the partition's idle nodes)", into(request_.nodelist)},
            {"-r,--partition", "NAME", "The partition to run in (the default one)", into(request_.partition)},
            {"srun-options", "OPTION", "After --: further options for srun, such as --mpi=pmix",
             [this](const std::string& option) { srun_options_.push_back(option); }, false, true}};
  }

  void run(Session& session) override {
    if (!request_.partition.empty()) srun_options_.push_back("--partition=" + request_.partition);
    session.show(session.ask(protocol::StoreProbe{observe(session.ask(request_), srun_options_)}));
  }

  protocol::PlanProbe request_;
  std::vector<std::string> srun_options_;
};

}  // namespace

std::shared_ptr<Command> probe_command() { return std::make_shared<Probe>(); }

}  // namespace sadvise::command
