#include <fmt/format.h>

#include <algorithm>

#include "advisor/command/command.hpp"
#include "advisor/formats/text/figures.hpp"
#include "advisor/formats/text/table.hpp"
#include "advisor/protocol/network.hpp"
#include "advisor/queries/faults/fault_wording.hpp"
#include "models/core/plural.hpp"

namespace sadvise::command {
namespace {

void print_slow_period(const SlowPeriod& period) {
  print_field("Slow period",
              fmt::format("runs took {}{} as long, from {} {}", period.timeouts > 0 ? "at least " : "",
                          as_factor_interval(period.slowdown), as_time(period.first_slow_at),
                          period.cleared_at ? "until " + as_time(period.cleared_at) : "until now"));
  if (period.timeouts > 0)
    print_field("", fmt::format("{} of its {} timed out", period.timeouts, quantity(period.runs, "run")));
  if (period.last_good_at)
    print_field("", "its last run at normal speed began at " + as_time(period.last_good_at));
  if (period.alternatives.empty()) return;
  print_field("", fmt::format("this node is the cause with a probability of {}; otherwise it is {}",
                              as_percent(period.probability), fmt::join(period.alternatives, " or ")));
}

void print_failing_period(const FailingPeriod& period) {
  print_field("Failures", fmt::format("{} of {} failed, where {:.1f} would have elsewhere, from {} until {}",
                                      period.failures, quantity(period.runs, "run"), period.expected_failures,
                                      as_time(period.first_failed_at),
                                      period.cleared_at ? as_time(period.cleared_at) : "now"));
}

void print_history(const std::optional<Health>& health) {
  if (!health || !health->slowdown)
    return print_field("Jobs", "no run on it can be compared with runs elsewhere");
  print_field("Jobs",
              fmt::format("{}: {} on it took {} as long as on similar nodes", name_of(health->verdict),
                          quantity(health->runs, "run"), as_factor_interval(health->slowdown)));
  if (health->is_in_doubt)
    print_field("", "that looks bad, but too few runs or users bear it out to call it a fault");
  if (const auto& spread = health->spread; spread && spread->low > 0) {
    print_field("",
                fmt::format("it makes run times vary by an extra {} ({} to {})", as_percent(spread->value),
                            as_percent(spread->low), as_percent(spread->high)));
  }
  for (const SlowPeriod& period : health->slow_periods) print_slow_period(period);
  print_field("", "a range in brackets holds the true value with a probability of 90%");
}

void print_node(const protocol::NodeDetail& node, const protocol::FaultList& faults) {
  const protocol::NodeRow& row = node.row;
  print_field("Node", row.name + (row.leaf.empty() ? "" : " on " + row.leaf));
  const char* const effect =
      node.is_steering ? "; placement avoids it" : "; jobs are not being steered away from it";
  print_field("Verdict", fmt::format("{}{}", name_of(row.verdict), node.avoided ? effect : ""));
  print_field("Network",
              !node.probe_slowdown
                  ? (node.probe_verdict == Verdict::suspect ? "suspect" : "not measured")
                  : fmt::format("{}; {} MB/s, {} the time of its peers for large transfers, {} {} ago",
                                name_of(node.probe_verdict), as_number(row.bandwidth.mb_s),
                                as_factor(node.probe_slowdown), name_of(row.bandwidth.source),
                                as_age(row.bandwidth.measured_at)));
  print_history(node.history);
  if (node.history) std::ranges::for_each(node.history->failing_periods, print_failing_period);
  if (node.reset_at) print_field("Reset", as_time(node.reset_at));
  for (const protocol::FaultRow& fault : faults.faults) {
    if (fault.kind != PartKind::node || fault.name != row.name) continue;
    print_field("Fault", fmt::format("{}, since {}", queries::describe_symptom(fault), as_time(fault.since)));
    for (const std::string& sentence : fault.evidence) print_field("", sentence);
    print_field("To clear it", fault.action);
  }
}

class ShowNode final : public Command {
  std::vector<Option> options() override { return {{"name", "NAME", "The node", into(request_.name)}}; }

  void run(Session& session) override {
    if (request_.name.empty()) throw UsageError("a node's name is required; see sadvise node --help");
    session.show(session.ask(request_), [&](const protocol::NodeDetail& node) {
      print_node(node, node.row.verdict == Verdict::suspect
                           ? session.ask(protocol::ListFaults{.name = node.row.name})
                           : protocol::FaultList{});
    });
  }

  protocol::GetNode request_;
};

class ResetNode final : public Command {
  std::vector<Option> options() override {
    return {{"nodes", "LIST", "A node, or a hostlist", into(request_.nodelist), true}};
  }
  void run(Session& session) override { session.show(session.ask(request_)); }

  protocol::ResetNodes request_;
};

}  // namespace

std::shared_ptr<Command> node_command() { return std::make_shared<ShowNode>(); }
std::shared_ptr<Command> node_reset_command() { return std::make_shared<ResetNode>(); }

}  // namespace sadvise::command
