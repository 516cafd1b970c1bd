#include "advisor/queries/faults/job_cause.hpp"

#include <algorithm>
#include <limits>

#include "advisor/formats/measurements/profile_lines.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "advisor/learn/outcome.hpp"
#include "advisor/queries/faults/fault_rows.hpp"
#include "db/profile_queries.hpp"
#include "models/statistics/fault_impact.hpp"
#include "models/statistics/stragglers.hpp"

namespace sadvise::queries {
namespace {

using protocol::Certainty;

struct RunSpan {
  UnixTime start = 0;
  UnixTime end = 0;
  /// Nothing while it runs.
  std::optional<Ending> ending;
};

/// A measurement tells only when a fault was found. It began at some time since the part was last seen sound.
bool may_overlap(const HardwareFault& fault, const RunSpan& run) {
  if (fault.cleared_at && run.start >= *fault.cleared_at) return false;
  if (run.end >= fault.since) return true;
  return fault.is_in_network() && (!fault.last_good_at || run.start > *fault.last_good_at);
}

Certainty certainty_of(const protocol::FaultBrief& fault, const RunSpan& run,
                       const protocol::JobCause& cause) {
  const Certainty at_most = run.end >= fault.since ? Certainty::likely : Certainty::possible;
  if (!run.ending) return Certainty::possible;
  if (fault.symptom == Symptom::failures) return is_failure(*run.ending) ? at_most : Certainty::unlikely;
  if (cause.is_unusual || cause.waited_for == fault.name) return at_most;
  if (fault.symptom == Symptom::timeouts && run.ending == Ending::timed_out) return at_most;
  const bool was_quick = run.ending == Ending::completed && cause.slowdown && *cause.slowdown <= 1;
  return was_quick ? Certainty::unlikely : Certainty::possible;
}

std::optional<Straggler> straggler_of(const JobRecord& job, db::Database& database) {
  Profile longest;
  for (const auto& [step, lines] : db::load_profiles_of(database, job.row)) {
    Profile profile = read_profile(lines);
    if (profile.run_seconds > longest.run_seconds) longest = std::move(profile);
  }
  return find_straggler(longest.nodes, longest.run_seconds);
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

protocol::JobCause find_cause(const JobRecord& job, const Model& model, db::Database& database) {
  const RunLog& log = model.history().log();
  const std::optional<double> seconds = run_seconds(job);
  RunSpan run{job.started_at.value_or(job.submitted_at), std::numeric_limits<UnixTime>::max()};
  if (seconds) run = {run.start, run.start + static_cast<UnixTime>(*seconds), ending_of(job.state)};

  protocol::JobCause cause;
  std::vector<FaultExposure> exposures;
  const std::vector<std::string> nodes = expand_hostlist(job.nodes);
  for (const HardwareFault& fault : model.faults) {
    FaultExposure& exposure = exposures.emplace_back(fault, log, model.measured.get());
    if (may_overlap(fault, run) && exposure.depends_on_part(nodes)) cause.faults.push_back(brief_of(fault));
  }
  const auto workload = log.find_workload(workload_of(job));
  if (const auto usual =
          workload ? find_usual_time(log, *workload, job.row, run.start, exposures) : std::nullopt) {
    cause.usual_seconds = usual->median_seconds;
    cause.like_runs = usual->runs;
    if (seconds) cause.slowdown = *seconds / usual->median_seconds;
    cause.is_unusual = seconds > usual->high_seconds;
  }
  if (const auto straggler = straggler_of(job, database)) {
    cause.waited_for = straggler->node;
    cause.waited_for_factor = straggler->factor;
  }
  std::ranges::stable_sort(cause.faults, std::greater{}, [&](const protocol::FaultBrief& fault) {
    return certainty_of(fault, run, cause);
  });
  if (!cause.faults.empty()) cause.certainty = certainty_of(cause.faults.front(), run, cause);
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
