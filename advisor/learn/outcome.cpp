#include "advisor/learn/outcome.hpp"

#include <algorithm>
#include <set>

#include "advisor/formats/config/words.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "advisor/formats/text/text.hpp"

namespace sadvise {
namespace {

std::vector<std::string> sorted_names(const std::string& hostlist) {
  std::vector<std::string> names = expand_hostlist(hostlist);
  std::ranges::sort(names);
  return names;
}

/// A requeued job keeps the decision of its submission, which was for its first start.
const Advice* node_advice_of(const JobRecord& job) {
  return job.decision && (job.decision->is_at_start || job.restarts == 0) ? &job.decision->advice : nullptr;
}

/// Advice that failed after the draw counts as treated, since the control group keeps the jobs for which it
/// would have failed.
Arm arm_of(const Advice& advice) {
  if (advice.action == Action::offered || is_failure_after_draw(advice.reason.code)) return Arm::treated;
  return advice.action == Action::control ? Arm::control : Arm::not_eligible;
}

/// The arm that the job was drawn for, whatever became of the advice, so that chance alone divides the arms.
Arm arm_of(const JobRecord& job) {
  const Advice* const nodes = node_advice_of(job);
  Arm arm = nodes != nullptr ? arm_of(*nodes) : Arm::not_eligible;
  for (const StepRecord& step : job.steps) {
    if (!step.awaits_mpirun) arm = std::max({arm, arm_of(step.hints), arm_of(step.order)});
  }
  return arm;
}

std::vector<std::string> changes_of(const JobRecord& job) {
  std::set<std::string> changes;
  for (const StepRecord& step : steps_as_they_ran(job)) {
    if (step.order.action == Action::offered) changes.insert(order_change);
    if (step.hints.action != Action::offered) continue;
    for (const std::string& name : split_list(step.hinted_collectives)) changes.insert(hint_change(name));
  }
  return {changes.begin(), changes.end()};
}

/// Rounding at both ends, and the moment that srun takes to get from the allocation to the launch.
constexpr double max_gap_seconds = 2;

void withdraw_hints(StepRecord& step, Reason reason) {
  step.hints = {Action::none, std::move(reason)};
  step.hint_summary.clear();
  step.variables.clear();
}

/// The submission's, or else that of the first step that has one.
std::string tag_of(const JobRecord& job) {
  std::string tag = job.decision ? read_words(job.decision->words).tag : "";
  for (const StepRecord& step : job.steps) {
    if (tag.empty()) tag = read_words(step.words).tag;
  }
  return tag;
}

}  // namespace

std::vector<StepRecord> steps_as_they_ran(const JobRecord& job) {
  std::vector<StepRecord> steps = job.steps;
  for (StepRecord& step : steps) {
    if (step.awaits_mpirun) {
      step.order = {Action::none, ReasonCode::no_mpirun};
      if (step.hints.action != Action::none || step.awaits_confirmation)
        withdraw_hints(step, step.order.reason);
    } else if (step.awaits_confirmation) {
      withdraw_hints(step, {ReasonCode::not_confirmed});
    } else if (step.hints.reason.code == ReasonCode::use_unknown) {
      withdraw_hints(step, step.hints.reason);
    }
    // A job that is killed while suspended has ended, by Slurm's count, when it was suspended.
    if (job.elapsed_seconds && step.elapsed_seconds > *job.elapsed_seconds + max_gap_seconds)
      step.elapsed_seconds = job.elapsed_seconds;
  }
  return steps;
}

std::optional<Advice> tier_outcome(const JobRecord& job) {
  if (!job.tier || job.tier->action == Action::none) return job.tier;
  if (job.node_count <= 1) return Advice{Action::none, ReasonCode::one_node};
  if (job.tier->reason.code == ReasonCode::ran_on_suspect) return Advice{Action::none, job.tier->reason};
  return job.tier;
}

bool has_same_nodes(const std::string& hostlist, const std::string& other) {
  return sorted_names(hostlist) == sorted_names(other);
}

bool had_selector(const JobRecord& job) {
  if (job.tier && job.tier->reason.code == ReasonCode::chosen_at_start) return true;
  return job.decision &&
         (job.decision->is_at_start || job.decision->advice.reason.code == ReasonCode::chosen_at_start);
}

bool was_steered(const JobRecord& job) {
  // The selector reports only what has happened.
  if (job.decision && job.decision->is_at_start) return job.decision->advice.action == Action::offered;
  return node_advice_of(job) != nullptr && job.decision->advice.action == Action::offered &&
         job.decision->advised && has_same_nodes(job.decision->advised->nodes, job.nodes);
}

Reason placement_reason(const JobRecord& job) {
  if (job.imported) return ReasonCode::imported;
  if (!job.decision && job.node_count <= 1) return ReasonCode::one_node;
  if (!job.decision) return had_selector(job) ? ReasonCode::start_not_decided : ReasonCode::not_asked;
  const Advice& advice = job.decision->advice;
  if (advice.reason.code == ReasonCode::chosen_at_start && job.started_at)
    return job.node_count <= 1 ? ReasonCode::one_node : ReasonCode::start_not_decided;
  if (node_advice_of(job) == nullptr && advice.reason.code != ReasonCode::chosen_at_start)
    return ReasonCode::requeued;
  if (advice.action == Action::shadow)
    return {advice.reason.code, advice.reason.text + "; nothing was changed in shadow mode"};
  if (advice.action == Action::control)
    return {advice.reason.code, advice.reason.text + "; left alone as part of the control group"};
  if (advice.action == Action::offered && !job.nodes.empty() && !was_steered(job)) {
    return {ReasonCode::lease_missed,
            advice.reason.text + "; but the lease closed before the job started, or its nodes were taken"};
  }
  return advice.reason;
}

std::optional<double> run_seconds(const JobRecord& job) {
  const auto is_numbered = [](const StepRecord& step) { return step.id != "batch"; };
  if (!job.elapsed_seconds || std::ranges::count_if(job.steps, is_numbered) != 1) return job.elapsed_seconds;
  const std::optional<double> fine = std::ranges::find_if(job.steps, is_numbered)->elapsed_seconds;
  return fine && std::abs(*fine - *job.elapsed_seconds) <= max_gap_seconds ? fine : job.elapsed_seconds;
}

WorkloadKey workload_of(const JobRecord& job) {
  const auto longest = std::ranges::max_element(job.steps, {}, [](const StepRecord& step) {
    return std::pair(step.elapsed_seconds, !step.program.empty());
  });
  return {.user = job.user,
          .tag = tag_of(job),
          .program = longest == job.steps.end() ? "" : longest->program,
          .name = job.name,
          .nodes = job.node_count,
          .tasks = job.cpus.value_or(0)};
}

std::optional<RunRecord> run_of(const JobRecord& job) {
  const double seconds = run_seconds(job).value_or(-1);
  // A log may have no node lists, while the daemon knows the nodes of every job that ran.
  const bool has_run = job.started_at && (!job.nodes.empty() || (job.imported && job.node_count > 0));
  if (!has_run || seconds < 0 || job.name == probe_job_name) return std::nullopt;
  RunRecord run{.id = job.row,
                .workload = workload_of(job),
                .partition = job.partition,
                .nodes = expand_hostlist(job.nodes),
                .started_at = *job.started_at,
                .elapsed_seconds = seconds,
                .wait_seconds = std::max<double>(0, *job.started_at - job.submitted_at),
                .time_limit_seconds = job.time_limit_seconds,
                .ending = ending_of(job.state),
                .arm = arm_of(job),
                .changes = changes_of(job),
                .suspect_tier = job.tier && job.tier->action == Action::offered};
  if (const auto& predicted = job.prediction; predicted && !job.imported) {
    run.predicted_seconds = {predicted->seconds, predicted->low_seconds, predicted->high_seconds};
  }
  return run;
}

void predict_run_time(JobRecord& job, const History& history) {
  if (const auto seconds = history.predict_seconds(workload_of(job), expand_hostlist(job.nodes),
                                                   job.partition, job.time_limit_seconds)) {
    job.prediction = {seconds->value, seconds->low, seconds->high};
  }
}

std::string hint_change(std::string_view collective) { return std::string(collective) + " hint"; }

}  // namespace sadvise
