#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <set>

#include "advisor/command/command.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "advisor/formats/text/table.hpp"
#include "advisor/formats/text/text.hpp"
#include "advisor/protocol/network.hpp"

namespace sadvise::command {
namespace {

/// A configured or borrowed rate is an assumption, and is not shown.
bool has_measured_rate(const protocol::NodeRow& node) {
  return Figure{.source = node.bandwidth.source}.measured();
}

Row cells_of_node(const protocol::NodeRow& node) {
  const protocol::Rate& rate = node.bandwidth;
  const bool is_mapped = !node.leaf.empty();
  const bool is_measured = has_measured_rate(node);
  const Figure& delay = node.fixed_delay_seconds;
  return {node.name,
          is_mapped ? node.leaf : no_value,
          is_measured ? as_number(rate.mb_s) : no_value,
          is_measured ? fmt::format("{:.0f}%", 100 * rate.uncertainty_mb_s / rate.mb_s) : no_value,
          delay.measured() ? as_number(delay.value * 1e6) : no_value,
          is_mapped ? std::string(name_of(rate.source)) : no_value,
          as_age(rate.measured_at),
          std::to_string(node.runs),
          node.slowdown ? as_factor(node.slowdown->value) : no_value,
          std::string(name_of(node.verdict))};
}

enum class NodeOrder { node, leaf, bandwidth, age, runs, slowdown, verdict };
constexpr auto names_of(NodeOrder) {
  return std::array{"node", "switch", "bandwidth", "age", "runs", "slowdown", "verdict"};
}

/// Lower for what an admin would look at first. Nothing for a node without that figure.
std::optional<double> sort_key(const protocol::NodeRow& node, NodeOrder order) {
  switch (order) {
    case NodeOrder::bandwidth:
      return has_measured_rate(node) ? std::optional(node.bandwidth.mb_s) : std::nullopt;
    case NodeOrder::age:
      return node.bandwidth.measured_at;
    case NodeOrder::runs:
      return -static_cast<double>(node.runs);
    case NodeOrder::slowdown:
      return node.slowdown ? std::optional(-node.slowdown->value) : std::nullopt;
    default:
      return node.verdict == Verdict::suspect ? 0 : 1 + static_cast<int>(node.verdict);
  }
}

void require_leaves(const std::vector<std::string>& switches, const protocol::NodeList& all) {
  std::set<std::string> leaves;
  for (const protocol::NodeRow& node : all.nodes) {
    if (!node.leaf.empty()) leaves.insert(node.leaf);
  }
  const auto unknown =
      std::ranges::find_if(switches, [&](const std::string& name) { return !leaves.contains(name); });
  if (unknown == switches.end()) return;
  const std::string cause = leaves.empty() ? "no topology is known"
                                           : fmt::format("the switches that have nodes are {:.200}",
                                                         sorted_hostlist({leaves.begin(), leaves.end()}));
  throw Error(fmt::format("cannot list the nodes on switch {:.80}: {}", *unknown, cause), Fault::not_found);
}

class Nodes final : public Command {
  std::vector<Option> options() override {
    const auto into_verdicts = [this](const std::string& list) {
      for (const std::string& name : split_list(list)) into(verdicts_.emplace_back())(name);
    };
    return {{"-N,--nodelist", "LIST", "Only these nodes", into(request_.nodelist)},
            {"--verdict", "LIST", "Only those that are suspect, unknown or healthy", into_verdicts},
            {"--switch", "LIST", "Only those on these switches", into(switches_)},
            {"--sort", "KEY", "By node, switch, bandwidth, age, runs, slowdown or verdict; the worst first",
             into(order_)},
            {"-r,--reverse", "", "In the opposite order", into(is_reversed_)}};
  }

  void run(Session& session) override {
    protocol::NodeList list = session.ask(request_);
    const std::vector<std::string> switches = expand_hostlist(switches_);
    if (!switches.empty())
      require_leaves(switches, request_.nodelist.empty() ? list : session.ask(protocol::ListNodes{}));
    filter(list.nodes, switches);
    sort(list.nodes);
    session.show(list, [&](const protocol::NodeList&) {
      std::vector<Row> rows;
      for (const protocol::NodeRow& node : list.nodes) rows.push_back(cells_of_node(node));
      print_table(session,
                  {"Node", "Switch", ">MB/s", ">Error{%}", ">Delay/us", "Source", ">Age{s}", ">Runs",
                   ">Slowdown{x}", "Verdict"},
                  rows);
    });
  }

  void filter(std::vector<protocol::NodeRow>& nodes, const std::vector<std::string>& switches) const {
    std::erase_if(nodes, [&](const protocol::NodeRow& node) {
      return (!verdicts_.empty() && std::ranges::count(verdicts_, node.verdict) == 0) ||
             (!switches.empty() && std::ranges::count(switches, node.leaf) == 0);
    });
  }

  /// Nodes without the figure come last in either direction.
  void sort(std::vector<protocol::NodeRow>& nodes) const {
    if (order_ == NodeOrder::node || order_ == NodeOrder::leaf) {
      std::ranges::stable_sort(
          nodes, natural_less,
          order_ == NodeOrder::node ? &protocol::NodeRow::name : &protocol::NodeRow::leaf);
    } else if (order_) {
      std::ranges::stable_sort(
          nodes, {}, [order = *order_, sign = is_reversed_ ? -1 : 1](const protocol::NodeRow& node) {
            const std::optional<double> key = sort_key(node, order);
            return key ? sign * *key : std::numeric_limits<double>::infinity();
          });
      return;
    }
    if (is_reversed_) std::ranges::reverse(nodes);
  }

  protocol::ListNodes request_;
  std::vector<Verdict> verdicts_;
  std::string switches_;
  std::optional<NodeOrder> order_;
  bool is_reversed_ = false;
};

}  // namespace

std::shared_ptr<Command> nodes_command() { return std::make_shared<Nodes>(); }

}  // namespace sadvise::command
