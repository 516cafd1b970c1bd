#include "models/statistics/history_findings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "models/core/plural.hpp"

namespace sadvise {
namespace {

/// From this share of its runs on, time-outs are what an admin sees of a slow part.
constexpr double min_share_of_timeouts = 0.25;

Finding finding_of(const SlowPeriod& period) {
  const bool times_out = period.timeouts >= min_share_of_timeouts * period.runs;
  const Interval& slowdown = period.slowdown;
  return {.symptom = times_out ? Symptom::timeouts : Symptom::slow_runs,
          .slowdown = slowdown.value,
          .since = period.first_slow_at,
          .cleared_at = period.cleared_at,
          .probability = period.probability,
          .evidence =
              times_out
                  ? fmt::format(
                        "{} of {} timed out, and they took at least {:.2f}x as long as like runs elsewhere",
                        period.timeouts, quantity(period.runs, "run"), slowdown.value)
                  : fmt::format("{} took {:.2f}x ({:.2f} to {:.2f}) as long as like runs elsewhere",
                                quantity(period.runs, "run"), slowdown.value, slowdown.low, slowdown.high),
          .last_good_at = period.last_good_at};
}

Finding finding_of(const FailingPeriod& period) {
  return {.symptom = Symptom::failures,
          .since = period.first_failed_at,
          .cleared_at = period.cleared_at,
          .probability = period.probability,
          .evidence = fmt::format("{} of {} failed, where like runs elsewhere would explain {:.1f}",
                                  period.failures, quantity(period.runs, "run"), period.expected_failures),
          .last_good_at = period.last_good_at};
}

/// A fault that got worse shows as periods that overlap. They become one finding, with the figures of the one
/// that lasted longer, or else of the later one.
template <class Period>
void add_findings(PartKind kind, const std::string& name, const std::vector<Period>& periods,
                  std::vector<Finding>& findings) {
  const auto end_of = [](const Finding& finding) {
    return finding.cleared_at.value_or(std::numeric_limits<UnixTime>::max());
  };
  const std::size_t first = findings.size();
  for (const Period& period : periods) {
    if (!period.is_confirmed) continue;
    Finding finding = finding_of(period);
    finding.kind = kind;
    finding.name = name;
    if (findings.size() == first || end_of(findings.back()) <= finding.since) {
      findings.push_back(std::move(finding));
    } else if (end_of(finding) >= end_of(findings.back())) {
      finding.since = findings.back().since;
      finding.last_good_at = findings.back().last_good_at;
      findings.back() = std::move(finding);
    }
  }
}

}  // namespace

std::vector<Finding> history_findings(const History& history) {
  std::vector<Finding> findings;
  const auto add = [&](PartKind kind, const std::vector<Health>& parts) {
    for (const Health& part : parts) {
      add_findings(kind, part.name, part.slow_periods, findings);
      add_findings(kind, part.name, part.failing_periods, findings);
    }
  };
  add(PartKind::node, history.nodes());
  add(PartKind::network_switch, history.switches());
  return findings;
}

}  // namespace sadvise
