#include "advisor/service/outcome.hpp"

#include <algorithm>
#include <set>

#include "advisor/formats/hostlist.hpp"
#include "advisor/formats/text.hpp"
#include "advisor/formats/words.hpp"

namespace sadvise::service {
namespace {

std::vector<std::string> sorted_names(const std::string& hostlist) {
  std::vector<std::string> names = expand_hostlist(hostlist);
  std::ranges::sort(names);
  return names;
}

/// Advice that was offered counts even if it was not followed, so that chance alone divides the arms.
Arm arm_of(const JobRecord& job) {
  const auto any = [&](Action action) {
    return (job.decision && job.decision->advice.action == action) ||
           std::ranges::any_of(job.steps, [&](const StepRecord& step) {
             return step.hints.action == action || step.order.action == action;
           });
  };
  if (any(Action::offered)) return Arm::treated;
  return any(Action::control) ? Arm::control : Arm::not_eligible;
}

std::vector<std::string> changes_of(const JobRecord& job) {
  std::set<std::string> changes;
  for (const StepRecord& step : job.steps) {
    if (step.order.action == Action::offered) changes.insert(order_change);
    if (step.hints.action != Action::offered) continue;
    for (const std::string& line : split_list(step.hint_summary, '\n')) {
      changes.insert(hint_change(line.substr(0, line.find(':'))));
    }
  }
  return {changes.begin(), changes.end()};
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

bool was_steered(const JobRecord& job) {
  return job.decision && job.decision->advice.action == Action::offered && job.decision->advised &&
         sorted_names(job.decision->advised->nodes) == sorted_names(job.nodes);
}

Reason placement_reason(const JobRecord& job) {
  if (job.imported) return {"imported", "the job is known only from sacct"};
  if (!job.decision && job.node_count <= 1) return {"one_node", "the job needs only one node"};
  if (!job.decision) return {"not_asked", "no question about the job reached the daemon"};
  const Advice& advice = job.decision->advice;
  if (advice.action == Action::shadow)
    return {advice.reason.code, advice.reason.text + "; nothing was changed in shadow mode"};
  if (advice.action == Action::control)
    return {advice.reason.code, advice.reason.text + "; left alone as part of the control group"};
  if (advice.action == Action::offered && !job.nodes.empty() && !was_steered(job)) {
    return {"lease_missed",
            advice.reason.text + "; but the lease closed before the job started, or its nodes were taken"};
  }
  return advice.reason;
}

std::optional<double> run_seconds(const JobRecord& job) {
  // Rounding at both ends, and the moment that srun takes to get from the allocation to the launch.
  constexpr double max_gap_seconds = 2;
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
  if (!job.started_at || seconds < 0 || job.nodes.empty() || job.name == probe_job_name) return std::nullopt;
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
  if (const auto& predicted = job.prediction) {
    run.predicted_seconds = {predicted->seconds, predicted->low_seconds, predicted->high_seconds};
  }
  return run;
}

std::string hint_change(std::string_view collective) { return std::string(collective) + " hint"; }

}  // namespace sadvise::service
