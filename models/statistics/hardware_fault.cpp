#include "models/statistics/hardware_fault.hpp"

#include <algorithm>
#include <limits>
#include <span>
#include <tuple>

namespace sadvise {
namespace {

constexpr UnixTime never = std::numeric_limits<UnixTime>::max();

/// A symptom that names a cause tells more than slow runs, which any cause would bring.
auto telling_order(const Finding& finding) {
  return std::tuple(finding.cleared_at.has_value(), finding.symptom == Symptom::slow_runs, finding.symptom,
                    -finding.probability);
}

HardwareFault fault_of(std::span<Finding> findings, UnixTime end) {
  const UnixTime since = findings.front().since;
  const std::optional<UnixTime> last_good_at = findings.front().last_good_at;
  std::ranges::stable_sort(findings, {}, telling_order);
  HardwareFault fault{findings.front(), {findings.begin(), findings.end()}};
  fault.since = since;
  fault.last_good_at = last_good_at;
  fault.cleared_at = end == never ? std::nullopt : std::optional(end);
  double doubt = 1;
  for (const Finding& finding : findings) {
    if (fault.lasts() && finding.cleared_at) continue;
    doubt *= 1 - finding.probability;
    if (!fault.slowdown && fault.symptom == Symptom::timeouts) fault.slowdown = finding.slowdown;
  }
  fault.probability = 1 - doubt;
  return fault;
}

}  // namespace

std::vector<HardwareFault> merge_findings(std::vector<Finding> findings) {
  std::ranges::stable_sort(findings, {},
                           [](const Finding& each) { return std::tie(each.kind, each.name, each.since); });
  std::vector<HardwareFault> faults;
  for (auto first = findings.begin(); first != findings.end();) {
    UnixTime end = first->cleared_at.value_or(never);
    auto next = first + 1;
    for (; next != findings.end() && next->kind == first->kind && next->name == first->name &&
           next->since < end;
         ++next)
      end = std::max(end, next->cleared_at.value_or(never));
    faults.push_back(fault_of({first, next}, end));
    first = next;
  }
  // Without a slowdown, a part fails jobs or carries nothing, which is worse than any.
  std::ranges::stable_sort(faults, {}, [](const HardwareFault& fault) {
    return std::pair(-fault.cleared_at.value_or(never),
                     -fault.slowdown.value_or(std::numeric_limits<double>::max()));
  });
  return faults;
}

const HardwareFault* find_lasting_fault(const std::vector<HardwareFault>& faults, const std::string& node) {
  for (const HardwareFault& fault : faults) {
    if (!fault.lasts()) break;
    if (fault.kind == PartKind::node && fault.name == node) return &fault;
  }
  return nullptr;
}

void mark_faulty_nodes(std::span<const Finding> findings, Cluster& cluster) {
  for (const Finding& finding : findings) {
    const auto id = cluster.find_node(finding.name);
    if (!id || finding.cleared_at) continue;
    Node& node = cluster.node(*id);
    const double slowdown = finding.slowdown.value_or(1);
    const double known = node.verdict == Verdict::suspect && node.slowdown ? node.slowdown->value : 1;
    node.verdict = Verdict::suspect;
    node.harms_one_node_jobs = node.harms_one_node_jobs || finding.symptom == Symptom::slow_runs;
    if (known >= slowdown) continue;
    node.slowdown = {slowdown, 0};
    if (finding.symptom != Symptom::bandwidth) continue;
    for (const LinkId up : node.uplinks) {
      for (const LinkId link : {up, reverse_of(up)})
        cluster.link(link).seconds_per_byte.value *= slowdown / known;
    }
  }
}

}  // namespace sadvise
