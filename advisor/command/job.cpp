#include <fmt/format.h>

#include "advisor/command/commands.hpp"
#include "advisor/command/table.hpp"
#include "advisor/formats/hostlist.hpp"
#include "advisor/protocol/jobs.hpp"

namespace sadvise::command {
namespace {

std::string describe(const Advice& advice) {
  switch (advice.action) {
    case Action::offered:
      return "offered: " + advice.reason.text;
    case Action::shadow:
      return "not given in shadow mode: " + advice.reason.text;
    case Action::control:
      return "withheld from the control group: " + advice.reason.text;
    default:
      return "none: " + advice.reason.text;
  }
}

void print_candidate(const std::string& label, const std::optional<protocol::CandidateRow>& candidate) {
  if (!candidate) return;
  print_field(label, fmt::format("{}, predicted {} for one exchange", compress_hostlist(candidate->nodes),
                                 as_duration(candidate->predicted_seconds, candidate->uncertainty_seconds)));
}

void print_step(const protocol::StepRow& step) {
  print_field("Step " + step.id,
              fmt::format("{}, {} tasks on {}{}", step.program.empty() ? "the script's mpirun" : step.program, step.tasks,
                          step.nodes.empty() ? "part of the allocation" : step.nodes,
                          step.elapsed_seconds ? ", measured " + as_duration(step.elapsed_seconds) : ""));
  if (!step.order.reason.code.empty()) print_field("  Order", describe(step.order));
  if (!step.ordered_nodes.empty()) print_field("", step.ordered_nodes);
  print_field("  Hints", describe(step.hints));
  for (const std::string& hint : step.hint_summary) print_field("", hint);
}

void print(const protocol::JobRow& job) {
  print_field("Job " + job.id, fmt::format("{}, of {} in {}, {}", job.name, job.user, job.partition, job.state));
  if (job.started_at) print_field("Ran on", fmt::format("{} from {}", compress_hostlist(job.nodes), as_time(job.started_at)));
  const std::string predicted =
      job.predicted_seconds ? fmt::format("predicted {} (90%: {} to {})", as_duration(job.predicted_seconds),
                                          as_duration(job.predicted_low_seconds), as_duration(job.predicted_high_seconds))
                            : "not predicted, for lack of like runs";
  if (job.elapsed_seconds) print_field("Run time", fmt::format("measured {}, {}", as_duration(job.elapsed_seconds), predicted));
  if (job.decision) print_field("Request", fmt::format("{} ({}, mode {})", job.decision->request, job.decision->words, name_of(job.decision->mode)));
  print_field("Nodes", fmt::format("{}: {}", job.steered ? "steered" : "not steered", job.reason));
  if (job.decision) {
    print_candidate("  Best fit", job.decision->baseline);
    print_candidate("  Advised", job.decision->advised);
  }
  for (const protocol::StepRow& step : job.steps) print_step(step);
}

class Job final : public Command {
  std::vector<Option> options() override { return {{"id", "ID", "Such as 123 or 123_4", into(request_.id), true}}; }
  void run(Session& session) override { session.show(session.ask(request_), print); }

  protocol::GetJob request_;
};

}  // namespace

std::shared_ptr<Command> job_command() { return std::make_shared<Job>(); }

}  // namespace sadvise::command
