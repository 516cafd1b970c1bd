#include "advisor/command/history/job_cause.hpp"

#include <fmt/core.h>

#include "advisor/formats/text/figures.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "advisor/formats/text/table.hpp"
#include "advisor/queries/faults/fault_wording.hpp"
#include "models/core/plural.hpp"

namespace sadvise::command {
namespace {

std::string describe_usual_time(const protocol::JobCause& cause) {
  std::string usual = fmt::format("{}, the median of {} on sound hardware", as_duration(cause.usual_seconds),
                                  quantity(cause.like_runs, "like run"));
  if (!cause.slowdown) return usual;
  return fmt::format("{}; this one took {} as long{}", usual, as_factor(cause.slowdown),
                     cause.is_unusual || *cause.slowdown <= 1 ? "" : ", which is within their range");
}

std::string describe_met_fault(const protocol::FaultBrief& fault) {
  return fmt::format("{}, {} {}; {} sure", queries::describe_fault(fault),
                     fault.is_found_later ? "found after the run, at" : "suspect since", as_time(fault.since),
                     queries::as_probability(fault.probability));
}

std::string describe_cause(const protocol::JobCause& cause) {
  using protocol::Certainty;
  if (cause.certainty >= Certainty::possible) {
    const protocol::FaultBrief& fault = cause.faults.front();
    return fmt::format("{} the fault of {} {}",
                       cause.certainty == Certainty::likely ? "very likely" : "possibly", name_of(fault.kind),
                       fault.name);
  }
  if (cause.certainty == Certainty::unlikely && !cause.is_unusual)
    return "the fault does not seem to have hurt it";
  if (cause.is_unusual) return "no known fault explains it; perhaps its input, the file system or other jobs";
  return cause.usual_seconds ? "it met no known fault"
                             : "it met no known fault, and has too few like runs to compare";
}

std::string describe_placement(const Footprint& footprint, const std::vector<std::string>& slow_nodes) {
  std::string slow = slow_nodes.empty() ? "no slow node" : "slow nodes: " + compress_hostlist(slow_nodes);
  if (footprint.leaf_switches == 0) return slow;
  return fmt::format("{}; leaf switches {}, mean hops {:.1f}, other jobs on its uplink {:.1f}", slow,
                     footprint.leaf_switches, footprint.hops, footprint.sharing);
}

}  // namespace

void print_cause(const protocol::JobRow& job) {
  if (!job.cause) return;
  const protocol::JobCause& cause = *job.cause;
  if (cause.usual_seconds) print_field("Usual", describe_usual_time(cause));
  for (const protocol::FaultBrief& fault : cause.faults) print_field("Fault", describe_met_fault(fault));
  if (cause.waited_for) {
    print_field("Waited for", fmt::format("{}, which computed {} as long as the other nodes",
                                          *cause.waited_for, as_factor(cause.waited_for_factor)));
  }
  print_field("Cause", describe_cause(cause));
}

void print_comparison(const protocol::JobComparison& reply) {
  constexpr std::array causes{"the difference is within the usual noise", "slow nodes, cables or switches",
                              "the network: hops, or links shared with other jobs", "the job itself",
                              "unknown: a run did not complete, or has too few similar runs"};
  const Comparison& parts = reply.comparison;
  print_field("Job " + reply.id, fmt::format("{}, {}", as_duration(reply.elapsed_seconds),
                                             describe_placement(parts.footprint, parts.slow_nodes)));
  for (const protocol::FaultBrief& fault : reply.faults) print_field("  Fault", describe_met_fault(fault));
  print_field("Job " + reply.other_id,
              fmt::format("{}, {}", as_duration(reply.other_elapsed_seconds),
                          describe_placement(parts.other_footprint, parts.other_slow_nodes)));
  for (const protocol::FaultBrief& fault : reply.other_faults)
    print_field("  Fault", describe_met_fault(fault));
  print_field("Ratio",
              as_factor(parts.ratio) + (parts.same_workload ? "" : ", but they are different workloads"));
  if (parts.cause != Cause::unknown) {
    print_field("  Hardware", as_factor(parts.hardware_factor));
    print_field("  Network", as_factor(parts.network_factor));
    print_field("  The job", as_factor_interval(parts.own_factor));
  }
  print_field("Cause", causes.at(static_cast<std::size_t>(parts.cause)));
}

}  // namespace sadvise::command
