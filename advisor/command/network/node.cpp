#include <fmt/format.h>

#include "advisor/command/command.hpp"
#include "advisor/formats/text/figures.hpp"
#include "advisor/formats/text/table.hpp"
#include "advisor/protocol/network.hpp"

namespace sadvise::command {
namespace {

void print_spell(const SlowSpell& spell) {
  print_field("Slow spell",
              fmt::format("{} from {} {}", as_factor_interval(spell.slowdown), as_time(spell.first_slow_at),
                          spell.cleared_at ? "until " + as_time(spell.cleared_at) : "on"));
  if (spell.last_good_at) print_field("", "its last good run began at " + as_time(spell.last_good_at));
  if (spell.alternatives.empty()) return;
  print_field("", fmt::format("it is the cause with a probability of {}; else {}",
                              as_percent(spell.probability), fmt::join(spell.alternatives, " or ")));
}

void print_history(const std::optional<Health>& health) {
  if (!health || !health->slowdown)
    return print_field("Jobs", "no run on it can be compared with runs elsewhere");
  print_field("Jobs",
              fmt::format("{}: {} runs took {} the time that they take on its peers",
                          name_of(health->verdict), health->runs, as_factor_interval(health->slowdown)));
  if (const auto& spread = health->spread) {
    print_field(
        "", fmt::format("it adds a spread of {} ({} to {}); intervals are of 90%", as_percent(spread->value),
                        as_percent(spread->low), as_percent(spread->high)));
  }
  for (const SlowSpell& spell : health->spells) print_spell(spell);
}

void print_node(const protocol::NodeDetail& node) {
  const protocol::NodeRow& row = node.row;
  print_field("Node", row.name + (row.leaf.empty() ? "" : " on " + row.leaf));
  const char* const effect =
      node.is_steering ? "; placement avoids it" : "; jobs are not being steered away from it";
  print_field("Verdict", fmt::format("{}{}", name_of(row.verdict), node.avoided ? effect : ""));
  print_field("Network", !node.probe_slowdown
                             ? "not measured"
                             : fmt::format("{}: {} MB/s, {} the time of its peers, {} {} ago",
                                           name_of(node.probe_verdict), as_number(row.bandwidth.mb_s),
                                           as_factor(node.probe_slowdown), name_of(row.bandwidth.source),
                                           as_age(row.bandwidth.measured_at)));
  print_history(node.history);
  if (node.reset_at) print_field("Reset", as_time(node.reset_at));
  if (row.verdict != Verdict::suspect) return;
  const bool by_jobs = node.history && node.history->verdict == Verdict::suspect;
  print_field("To clear it",
              by_jobs
                  ? fmt::format("after a repair, `sadvise node reset {}`; good runs clear it too", row.name)
                  : "probe it again with some sound nodes: `sadvise probe --nodelist LIST`");
}

class ShowNode final : public Command {
  std::vector<Option> options() override { return {{"name", "NAME", "The node", into(request_.name)}}; }

  void run(Session& session) override {
    if (request_.name.empty()) throw UsageError("a node's name is required; see sadvise node --help");
    session.show(session.ask(request_), print_node);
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
