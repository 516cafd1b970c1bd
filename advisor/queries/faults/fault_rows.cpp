#include "advisor/queries/faults/fault_rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "advisor/formats/text/figures.hpp"
#include "advisor/formats/text/table.hpp"
#include "advisor/queries/context.hpp"
#include "models/statistics/fault_impact.hpp"

namespace sadvise::queries {
namespace {

const char* what_to_check(const HardwareFault& fault) {
  if (fault.kind == PartKind::link && !fault.link)
    return "Check the routes and the adapters of the two nodes";
  if (fault.kind == PartKind::link) return "Reseat or replace the cable, and check the ports at both ends";
  if (fault.kind == PartKind::network_switch) return "Check the switch's uplinks and error counters";
  switch (fault.symptom) {
    case Symptom::bandwidth:
      return "Check the node's adapter, its cable and its switch port";
    case Symptom::latency:
      return "Check the node's adapter, its firmware and its power settings";
    case Symptom::failures:
      return "Read the node's slurmd and kernel logs, and test its memory and disks";
    default:
      return "Check the node's cooling, clock rates and memory, and look for stray processes";
  }
}

std::string action_for(const HardwareFault& fault) {
  if (!fault.lasts()) return "None: it is cleared.";
  const bool is_plain = std::ranges::all_of(fault.name, [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("-_.:/").find(static_cast<char>(letter)) != std::string_view::npos;
  });
  return fmt::format("{}. Then run: sadvise verify {}", what_to_check(fault),
                     is_plain ? fault.name : quoted_for_shell(fault.name));
}

protocol::FaultList list_faults(const protocol::ListFaults& request, const Context& context) {
  // One part's fault is asked for beside its verdict, and the two must agree.
  const auto model = request.name ? context.models.learned_model() : context.models.judged_model();
  const auto model_of_period = context.models.model_of(Selection{request.cleared_since, request.until});
  return {fault_rows(*model, model_of_period->history().log(), request)};
}

}  // namespace

protocol::FaultBrief brief_of(const Finding& fault) {
  return {fault.kind,  fault.name,       fault.symptom,    fault.slowdown,
          fault.since, fault.cleared_at, fault.probability};
}

std::vector<protocol::FaultBrief> lasting_faults(const Model& model) {
  std::vector<protocol::FaultBrief> briefs;
  for (const HardwareFault& fault : model.faults) {
    if (fault.lasts()) briefs.push_back(brief_of(fault));
  }
  return briefs;
}

std::vector<protocol::FaultRow> fault_rows(const Model& model, const RunLog& log,
                                           const protocol::ListFaults& request) {
  const LogExtent& extent = log.extent();
  std::vector<protocol::FaultRow> rows;
  for (const HardwareFault& fault : model.faults) {
    if (fault.cleared_at && (!request.cleared_since || *fault.cleared_at < *request.cleared_since)) continue;
    if (request.until && fault.since >= *request.until) continue;
    if (request.name && fault.name != *request.name) continue;
    protocol::FaultRow& row = rows.emplace_back(protocol::FaultRow{brief_of(fault)});
    row.action = action_for(fault);
    for (const Finding& finding : fault.findings) {
      if (!fault.lasts() || !finding.cleared_at) row.evidence.push_back(finding.evidence);
      // The findings mostly count the same runs.
      const FaultImpact impact = measure_impact(finding, log, model.measured.get());
      row.jobs = std::max(row.jobs, impact.jobs);
      row.node_hours_lost = std::max(row.node_hours_lost, impact.node_hours_lost);
    }
    if (!extent.is_complete_at(fault.since)) {
      row.evidence.push_back(fmt::format(
          "its jobs and node-hours are counted in full only from {} on, where the fitted runs begin",
          as_time(extent.complete_after)));
    }
  }
  return rows;
}

Routes faults_routes() { return {route(Access::anyone, list_faults)}; }

}  // namespace sadvise::queries
