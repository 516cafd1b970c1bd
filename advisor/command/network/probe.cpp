#include <fmt/core.h>

#include "advisor/command/command.hpp"
#include "advisor/command/network/collective_timing.hpp"
#include "advisor/command/network/probe_job.hpp"
#include "advisor/command/network/probe_output.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "advisor/protocol/network.hpp"
#include "models/core/plural.hpp"

namespace sadvise::command {
namespace {

/// A confirmation may cast doubt on a partner, which a second one settles.
constexpr int max_confirmations = 2;

std::vector<Observation> observe(const std::string& action, const protocol::ProbePlan& plan, ProbeJob job) {
  ProbeOutput output(fmt::format("{} {} in {}", action, quantity(plan.nodes.size(), "node"),
                                 quantity(plan.rounds.size(), "round")),
                     plan.rounds.size());
  job.nodes = plan.nodes;
  job.arguments = {"network"};
  job.input = write_probe_plan(plan.rounds);
  job.run([&](const std::string& line) { output.take(line); });
  return output.observations();
}

class Probe final : public Command {
  std::vector<Option> options() override {
    return {
        {"-N,--nodelist", "LIST", "These nodes, waiting for busy ones (the partition's idle nodes)",
         into(request_.nodelist)},
        {"-r,--partition", "NAME", "The partition to run in (the default one)", into(request_.partition)},
        {"--once", "", "Run one job, and leave what reads slow for a later probe to confirm", into(once_)},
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
      session.show(probe_links(session),
                   [](const protocol::ProbeResult& result) { print_line(result.summary); });
    }
  }

  protocol::ProbeResult probe_links(Session& session) const {
    const protocol::ProbePlan plan = session.ask(protocol::PlanProbe{request_.nodelist, request_.partition});
    protocol::ProbeResult result =
        session.ask(protocol::StoreProbe{observe("Probing", plan, job_), /*needs_confirmation=*/true});
    for (int count = 0; count < max_confirmations && !once_ && !result.unconfirmed.empty(); ++count) {
      protocol::StoreProbe again{.needs_confirmation = true, .first_nodes = plan.nodes};
      const std::string action = fmt::format("Measuring {} again, on", compress_hostlist(result.unconfirmed));
      try {
        again.observations = observe(printable(action), result.confirmation, job_);
      } catch (const Error& error) {
        fmt::print(stderr, "sadvise: warning: only the first measurement counts: {}\n", error.what());
        break;
      }
      result = session.ask(again);
    }
    return result;
  }

  protocol::PlanTimings request_;
  bool collectives_ = false;
  bool once_ = false;
  ProbeJob job_;
};

}  // namespace

std::shared_ptr<Command> probe_command() { return std::make_shared<Probe>(); }

}  // namespace sadvise::command
