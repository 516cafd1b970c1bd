#include "advisor/jobs/record/preload_outcome.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "advisor/formats/text/hostlist.hpp"
#include "advisor/formats/text/text.hpp"

namespace sadvise::jobs {

void note_used_choices(StepRecord& step, const Profile& profile) {
  if (profile.library.empty() ||
      (step.hints.action != Action::offered && step.hints.reason.code != ReasonCode::not_used))
    return;
  std::set<std::string> lines;
  std::set<std::string> collectives;
  if (step.hints.reason.code == ReasonCode::used) {
    for (const std::string& line : split_list(step.hint_summary, '\n')) lines.insert(line);
    for (const std::string& name : split_list(step.hinted_collectives)) collectives.insert(name);
  }
  for (const ScheduleUse& use : profile.own_schedules) {
    lines.insert(fmt::format("{}: {} (preload)", name_of(use.collective), use.algorithm));
    collectives.emplace(name_of(use.collective));
  }
  step.hints =
      lines.empty() ? Advice{Action::none, ReasonCode::not_used} : Advice{Action::offered, ReasonCode::used};
  step.hint_summary = fmt::format("{}", fmt::join(lines, "\n"));
  step.hinted_collectives = fmt::format("{}", fmt::join(collectives, ","));
  // An mpirun that gets the preload loses the library's own hints.
  step.variables.clear();
}

std::vector<Timing> timings_of(const JobRecord& job, const StepRecord& step, const Profile& profile) {
  const bool had_table =
      step.hints.reason.code == ReasonCode::used || step.hints.reason.code == ReasonCode::not_used;
  if (profile.timings.empty() || !had_table ||
      std::ranges::count(split_list(step.libraries), profile.library) == 0)
    return {};
  const std::vector<std::string> nodes =
      expand_hostlist(step.order.action == Action::offered ? step.ordered_nodes : step.nodes);
  const std::vector<std::string> allocation = expand_hostlist(job.nodes);
  const std::set<std::string_view> allocated(allocation.begin(), allocation.end());
  if (!std::ranges::all_of(nodes, [&](const std::string& node) { return allocated.contains(node); }))
    return {};

  std::vector<Timing> timings = profile.timings;
  std::erase_if(timings, [&](const Timing& timing) {
    return timing.library != profile.library || timing.nodes != nodes.size() || timing.nodes < 2;
  });
  for (Timing& timing : timings) timing.node_names = nodes;
  return timings;
}

}  // namespace sadvise::jobs
