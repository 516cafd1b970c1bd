#include <fmt/core.h>

#include "advisor/command/command.hpp"
#include "advisor/formats/text/table.hpp"
#include "advisor/protocol/jobs.hpp"
#include "advisor/queries/faults/fault_wording.hpp"
#include "models/core/plural.hpp"

namespace sadvise::command {
namespace {

void print_status(const protocol::Status& status) {
  print_field("Release", status.version);
  print_field("Mode", std::string(name_of(status.mode)));
  for (const auto& [partition, mode] : status.partitions)
    print_field("", fmt::format("{} in partition {}", name_of(mode), partition));
  if (const auto& pause = status.paused)
    print_field("Paused",
                fmt::format("by {} since {}: {}", pause->user, as_time(pause->since), pause->reason));
  print_field("Topology", status.topology.value_or("none yet"));
  print_field("Nodes", fmt::format("{}, of which {} seen by probes or jobs, and {} suspect", status.nodes,
                                   status.measured_nodes, status.suspect_nodes));
  print_field("Faults", status.faults.empty()
                            ? "none known"
                            : queries::list_faults_briefly(status.faults) + "; see `sadvise faults`");
  print_field("Jobs", std::to_string(status.jobs));
  if (status.lost > 0)
    print_field("Lost", fmt::format("{}; see `sadvise doctor`", quantity(status.lost, "record")));
  if (status.database_problem) print_field("Database", *status.database_problem);
  if (status.hints_problem) print_field("Hints", *status.hints_problem);
  if (!status.slurm_reachable) return;
  print_field("Slurm", *status.slurm_reachable ? "answers" : "does not answer");
  const protocol::SelectorStatus selector = status.selector.value_or(protocol::SelectorStatus{});
  if (selector.connected) {
    print_field("Selector", fmt::format("connected; of {}, {} decided, {} moved and {} missed",
                                        quantity(selector.starts, "start"), selector.decided, selector.moved,
                                        selector.missed));
  } else {
    print_field("Selector", "not connected");
    print_field("Weights", status.can_set_weights.value_or(false)
                               ? "can be set"
                               : "cannot be set: sadvised has no privileged child");
  }
  print_field("Requests",
              fmt::format("{} from jobs since the daemon started", status.requests_from_jobs.value_or(0)));
}

class Status final : public Command {
  std::vector<Option> options() override { return {}; }
  void run(Session& session) override {
    session.show(session.ask(protocol::GetStatus{SADVISE_VERSION}), print_status);
  }
};

}  // namespace

std::shared_ptr<Command> status_command() { return std::make_shared<Status>(); }

}  // namespace sadvise::command
