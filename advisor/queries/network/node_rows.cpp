#include "advisor/queries/network/node_rows.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "advisor/formats/text/table.hpp"
#include "models/network/fit/lmo.hpp"
#include "models/statistics/sample.hpp"

namespace sadvise::queries {
namespace {

double usual_host_cost(const Cluster& cluster) {
  std::vector<double> costs;
  for (const Node& node : cluster.nodes()) costs.push_back(node.seconds_per_byte.value);
  return median(costs);
}

protocol::NodeRow measured_row(const Cluster& cluster, NodeId id, double peers_cost) {
  const Node& node = cluster.nodes()[id];
  Figure cost = access_cost(cluster, id);
  cost.value += node.seconds_per_byte.value + peers_cost;
  return {node.name,
          cluster.switches()[cluster.leaf_of(id)].name,
          rate_of(cost),
          node.fixed_delay_seconds,
          node.seconds_per_byte,
          node.slowdown,
          node.verdict};
}

/// A probe sees only the network, and jobs may not feel it, so neither overrules the other's bad news.
void add_history(const Health& health, protocol::NodeRow& row) {
  row.runs = health.runs;
  const bool is_bad_news =
      health.verdict == Verdict::suspect || health.is_in_doubt || health.expected.value > 1;
  if (const auto& slowdown = health.slowdown) {
    if (!row.slowdown || (is_bad_news && slowdown->value > row.slowdown->value))
      row.slowdown = {slowdown->value, (slowdown->high - slowdown->value) / default_standard_errors};
  }
  if (row.verdict == Verdict::unknown || (row.verdict == Verdict::healthy && is_bad_news))
    row.verdict = health.verdict;
}

void add_fault(const HardwareFault& fault, protocol::NodeRow& row) {
  row.verdict = Verdict::suspect;
  if (fault.slowdown && (!row.slowdown || *fault.slowdown > row.slowdown->value))
    row.slowdown = {*fault.slowdown, 0};
}

}  // namespace

std::vector<std::string> known_nodes(const Model& model) {
  std::vector<std::string> names;
  if (model.measured) {
    for (const Node& node : model.measured->cluster.nodes()) names.push_back(node.name);
  }
  for (const Health& node : model.history().nodes()) {
    if (!model.measured || !model.measured->cluster.find_node(node.name)) names.push_back(node.name);
  }
  if (!std::ranges::is_sorted(names, natural_less)) std::ranges::sort(names, natural_less);
  return names;
}

std::string describe_unknown_node(const Model& model, const std::string& name) {
  const auto complete_from = model.history().log().extent().complete_from(std::nullopt);
  return fmt::format("node {:.80} is not in the topology, and no known job ran on it{}{}", name,
                     complete_from ? " since " + as_time(complete_from) : "",
                     model.history().has_unjudged_runs() ? " (`sadvise faults` judges the older jobs)" : "");
}

std::vector<protocol::NodeRow> node_rows(const Model& model, const std::vector<std::string>& names) {
  const Cluster* const cluster = model.measured ? &model.measured->cluster : nullptr;
  const double peers_cost = cluster != nullptr ? usual_host_cost(*cluster) : 0;
  std::vector<protocol::NodeRow> rows;
  for (const std::string& name : names) {
    const auto id = cluster != nullptr ? cluster->find_node(name) : std::nullopt;
    const Health* const health = model.history().find_node(name);
    if (!id && health == nullptr) throw Error(describe_unknown_node(model, name), Fault::not_found);
    rows.push_back(id ? measured_row(*cluster, *id, peers_cost) : protocol::NodeRow{name});
    if (health != nullptr) add_history(*health, rows.back());
    if (const HardwareFault* const fault = find_lasting_fault(model.faults, name))
      add_fault(*fault, rows.back());
  }
  return rows;
}

protocol::Rate rate_of(const Figure& seconds_per_byte) {
  const double mb_s = 1e-6 / seconds_per_byte.value;
  return {mb_s, mb_s * seconds_per_byte.uncertainty / seconds_per_byte.value, seconds_per_byte.source,
          seconds_per_byte.measured_at};
}

}  // namespace sadvise::queries
