#include "advisor/queries/faults/job_cause.hpp"

#include <algorithm>
#include <limits>

#include "advisor/formats/text/hostlist.hpp"
#include "advisor/learn/outcome.hpp"
#include "advisor/queries/faults/fault_rows.hpp"
#include "models/statistics/fault_impact.hpp"
#include "models/statistics/stragglers.hpp"

namespace sadvise::queries {
namespace {

using protocol::Certainty;

/// Runs that differ by more did not do the same work, as when the others ended at once.
constexpr double max_comparable_factor = 100;

struct RunSpan {
  UnixTime start = 0;
  UnixTime end = 0;
  /// Nothing while it runs.
  std::optional<Ending> ending;
};

/// A measurement tells only when a fault was found. It began at some time since the part was last seen sound.
bool may_overlap(const Finding& finding, const RunSpan& run) {
  if (finding.cleared_at && run.start >= *finding.cleared_at) return false;
  if (run.end >= finding.since) return true;
  if (carries_nothing(finding) && run.ending == Ending::completed) return false;
  return is_in_network(finding) && (!finding.last_good_at || run.start > *finding.last_good_at);
}

Certainty certainty_of(const Finding& finding, const RunSpan& run, const protocol::JobCause& cause) {
  const bool is_found_later = run.end < finding.since;
  const Certainty at_most = is_found_later ? Certainty::possible : Certainty::likely;
  if (!run.ending) return Certainty::possible;
  if (finding.symptom == Symptom::failures) return is_failure(*run.ending) ? at_most : Certainty::unlikely;
  if (cause.is_unusual || cause.waited_for == finding.name) return at_most;
  if (finding.symptom == Symptom::timeouts && run.ending == Ending::timed_out) return at_most;
  const bool was_quick =
      run.ending == Ending::completed && cause.slowdown && (is_found_later || *cause.slowdown <= 1);
  return was_quick ? Certainty::unlikely : Certainty::possible;
}

/// Of the findings on one part, the one that best explains the run stands for its fault.
void add_met_faults(std::vector<const Finding*> met, const RunSpan& run, protocol::JobCause& cause) {
  std::ranges::stable_sort(met, std::greater{}, [&](const Finding* finding) {
    return std::pair(certainty_of(*finding, run, cause), run.end >= finding->since);
  });
  if (!met.empty()) cause.certainty = certainty_of(*met.front(), run, cause);
  for (const Finding* finding : met) {
    if (std::ranges::count(cause.faults, finding->name, &protocol::FaultBrief::name) > 0) continue;
    cause.faults.push_back(brief_of(*finding));
    cause.faults.back().is_found_later = run.end < finding->since;
  }
}

std::optional<Straggler> straggler_of(const JobProfiles& profiles) {
  const auto longest =
      std::ranges::max_element(profiles, {}, [](const auto& entry) { return entry.second.run_seconds; });
  if (longest == profiles.end()) return std::nullopt;
  return find_straggler(longest->second.nodes, longest->second.run_seconds);
}

void add_slow_nodes(const protocol::JobCause& cause, std::vector<std::string>& nodes) {
  for (const protocol::FaultBrief& fault : cause.faults) {
    if (fault.kind == PartKind::node && std::ranges::count(nodes, fault.name) == 0)
      nodes.push_back(fault.name);
  }
  std::ranges::sort(nodes, natural_less);
}

/// The most that the faults which only `slower` met can explain.
double explicable_factor(const protocol::JobCause& slower, const protocol::JobCause& faster) {
  double factor = 1;
  for (const protocol::FaultBrief& fault : slower.faults) {
    if (std::ranges::count(faster.faults, fault.name, &protocol::FaultBrief::name) == 0)
      factor = std::max(factor, fault.slowdown.value_or(1));
  }
  return factor;
}

}  // namespace

protocol::JobCause find_cause(const JobRecord& job, const JobProfiles& profiles, const Model& model) {
  const RunLog& log = model.history().log();
  const std::optional<double> seconds = run_seconds(job);
  RunSpan run{job.started_at.value_or(job.submitted_at), std::numeric_limits<UnixTime>::max()};
  if (seconds) run = {run.start, run.start + static_cast<UnixTime>(*seconds), ending_of(job.state)};

  protocol::JobCause cause;
  std::vector<FaultExposure> exposures;
  const std::vector<std::string> nodes = expand_hostlist(job.nodes);
  std::vector<const Finding*> met;
  for (const HardwareFault& fault : model.faults) {
    for (const Finding& finding : fault.findings) {
      FaultExposure& exposure = exposures.emplace_back(finding, log, model.measured.get());
      if (may_overlap(finding, run) && exposure.depends_on_part(nodes)) met.push_back(&finding);
    }
  }
  const auto workload = log.find_workload(workload_of(job));
  const auto usual = workload ? find_usual_time(log, *workload, job.row, run.start, exposures) : std::nullopt;
  if (usual && seconds.value_or(0) <= max_comparable_factor * usual->median_seconds) {
    cause.usual_seconds = usual->median_seconds;
    cause.like_runs = usual->runs;
    if (seconds) cause.slowdown = *seconds / usual->median_seconds;
    cause.is_unusual = seconds > usual->high_seconds;
  }
  if (const auto straggler = straggler_of(profiles)) {
    cause.waited_for = straggler->node;
    cause.waited_for_factor = straggler->factor;
  }
  add_met_faults(std::move(met), run, cause);
  return cause;
}

void add_faults(const protocol::JobCause& cause, const protocol::JobCause& other, Comparison& comparison) {
  add_slow_nodes(cause, comparison.slow_nodes);
  add_slow_nodes(other, comparison.other_slow_nodes);
  if (!comparison.same_workload || comparison.cause == Cause::within_noise) return;

  // As logarithms, with the slower run first.
  const double sign = comparison.ratio >= 1 ? 1 : -1;
  const double explicable =
      std::log(sign > 0 ? explicable_factor(cause, other) : explicable_factor(other, cause));
  const double own = sign * std::log(comparison.own_factor.value);
  const double moved = std::min(own, explicable - sign * std::log(comparison.hardware_factor));
  if (explicable == 0 || moved <= 0) return;
  const double factor = std::exp(sign * moved);
  comparison.hardware_factor *= factor;
  Interval& rest = comparison.own_factor;
  rest = {rest.value / factor, rest.low / factor, rest.high / factor};
  if (sign * std::log(comparison.hardware_factor) >=
      std::max(own - moved, sign * std::log(comparison.network_factor)))
    comparison.cause = Cause::hardware;
}

}  // namespace sadvise::queries
