#include <fmt/format.h>

#include <cmath>

#include "advisor/command/command.hpp"
#include "advisor/command/history/job_cause.hpp"
#include "advisor/formats/config/slurm_options.hpp"
#include "advisor/formats/text/figures.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "advisor/formats/text/table.hpp"
#include "advisor/formats/text/text.hpp"
#include "advisor/protocol/jobs.hpp"
#include "advisor/protocol/reports.hpp"
#include "models/core/plural.hpp"

namespace sadvise::command {
namespace {

std::string advice_text(const Advice& advice) {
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
  if (candidate->predicted_seconds == 0) return print_field(label, compress_hostlist(candidate->nodes));
  print_field(label, fmt::format("{}, predicted {} for one exchange", compress_hostlist(candidate->nodes),
                                 as_duration(candidate->predicted_seconds, candidate->uncertainty_seconds)));
}

/// `calls` is a mean over ranks. It is a whole number, and printed as one, if every rank made the same calls.
std::string as_calls(double calls) {
  return calls == std::floor(calls) ? fmt::format("{:.0f}", calls) : as_number(calls);
}

void print_profile(const protocol::ProfileRow& profile) {
  constexpr std::size_t lines_of_a_kind = 4;
  print_field("  Profile", fmt::format("{} of {} in MPI, and {} on the rank that waited least",
                                       as_percent(profile.mpi_seconds / profile.run_seconds),
                                       as_duration(profile.run_seconds),
                                       as_percent(profile.least_mpi_seconds / profile.run_seconds)));
  for (std::size_t index = 0; index < std::min(lines_of_a_kind, profile.collectives.size()); ++index) {
    const CollectiveUse& use = profile.collectives[index];
    print_field("", fmt::format("{} x {} of {}{}: {}", as_calls(use.calls), name_of(use.collective),
                                as_size(use.bytes), use.on_all_ranks ? "" : " on smaller communicators",
                                as_duration(use.seconds)));
  }
  for (const ScheduleUse& use : profile.own_schedules) {
    print_field("", fmt::format("{} x {} by the preload's {}", as_calls(use.calls), name_of(use.collective),
                                use.algorithm));
  }
  if (profile.own_schedules.empty() && profile.replaced_broadcasts > 0)
    print_field("", fmt::format("{} x the round-optimal broadcast", as_calls(profile.replaced_broadcasts)));
  if (!profile.busiest_pairs.empty()) {
    const Transfer& pair = profile.busiest_pairs.front();
    print_field("", fmt::format("{} MB between ranks; most from {} to {}, with {} MB",
                                as_number(profile.sent_bytes / 1e6), pair.from, pair.to,
                                as_number(pair.bytes / 1e6)));
  }
  if (profile.fast_looks_safe) {
    print_field("", "`fast` looks safe: in this run, operations commuted and datatypes were predefined");
  } else if (profile.plain_operations && profile.plain_datatypes) {
    print_field("", "nothing is known about `fast`: no collective with data was seen");
  } else {
    print_field("",
                fmt::format("`fast` may not be safe: {}",
                            profile.plain_operations ? "a collective had a datatype that is not predefined"
                                                     : "a reduction's operation was not commutative"));
  }
}

void print_step(const protocol::StepRow& step) {
  if (step.order.reason.code == ReasonCode::no_mpirun)
    return print_field("Step " + step.id, step.order.reason.text);
  print_field(
      "Step " + step.id,
      fmt::format("{}, {} on {}{}", step.program.empty() ? "the script's mpirun" : step.program,
                  quantity(step.tasks, "task"), step.nodes.empty() ? "part of the allocation" : step.nodes,
                  step.elapsed_seconds ? ", measured " + as_duration(step.elapsed_seconds) : ""));
  if (step.order.reason.code != ReasonCode::none) print_field("  Order", advice_text(step.order));
  if (!step.ordered_nodes.empty()) print_field("", step.ordered_nodes);
  print_field("  Hints", advice_text(step.hints));
  for (const std::string& hint : step.hint_summary) print_field("", hint);
  if (step.profile) print_profile(*step.profile);
}

std::string describe_prediction(const protocol::JobRow& job) {
  if (!job.predicted_seconds)
    return job.suspect_tier ? "not predicted, for lack of similar runs" : "not predicted";
  return fmt::format("predicted {} (90%: {} to {})", as_duration(job.predicted_seconds),
                     as_duration(job.predicted_low_seconds), as_duration(job.predicted_high_seconds));
}

/// The stored request lists every option that was set, and those that cannot affect a decision have no value.
std::string relevant_options(const std::string& request) {
  std::vector<std::string> words = split_list(request, ' ');
  std::erase_if(words, [](const std::string& word) {
    return word.starts_with("--") && !contains(word, "=") && !affects_node_choice(word.substr(2));
  });
  return words.empty() ? "no option that affects the choice of nodes"
                       : fmt::format("{}", fmt::join(words, " "));
}

void print_job(const protocol::JobRow& job) {
  print_field("Job " + job.id,
              fmt::format("{}, of {} in {}, {}", job.name, job.user, job.partition, job.state));
  if (job.started_at)
    print_field("Ran on", fmt::format("{} from {}", compress_hostlist(job.nodes), as_time(job.started_at)));
  const std::string predicted = describe_prediction(job);
  if (job.elapsed_seconds) {
    print_field("Run time", fmt::format("measured {}, {}", as_duration(job.elapsed_seconds), predicted));
  } else if (job.started_at) {
    print_field("Run time", predicted);
  }
  print_cause(job);
  if (job.decision)
    print_field("Request", fmt::format("{} ({}, mode {})", relevant_options(job.decision->request),
                                       job.decision->words, name_of(job.decision->mode)));
  print_field("Nodes", fmt::format("{}: {}", job.steered ? "steered" : "not steered", job.reason));
  if (job.decision) {
    print_candidate("  Best fit", job.decision->baseline);
    print_candidate("  Advised", job.decision->advised);
  }
  if (job.suspect_tier && (job.suspect_tier->action != Action::none ||
                           job.suspect_tier->reason.code == ReasonCode::ran_on_suspect))
    print_field("Tier", job.suspect_tier->reason.text);
  for (const protocol::StepRow& step : job.steps) print_step(step);
}

class Job final : public Command {
  std::vector<Option> options() override {
    return {{"id", "ID", "Such as 123 or 123_4", into(id_), true},
            {"--compare", "ID", "Explain why it took longer, or less long, than this job", into(other_id_)}};
  }

  void run(Session& session) override {
    if (other_id_) return session.show(session.ask(protocol::CompareJobs{id_, *other_id_}), print_comparison);
    session.show(session.ask(protocol::GetJob{id_}), print_job);
  }

  std::string id_;
  std::optional<std::string> other_id_;
};

}  // namespace

std::shared_ptr<Command> job_command() { return std::make_shared<Job>(); }

}  // namespace sadvise::command
