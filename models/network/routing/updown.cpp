#include "models/network/routing/updown.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

namespace sadvise {
namespace {

/// In units of SwitchGraph::search_work.
constexpr double root_budget = 1e7;

/// Alternates between the switches nearest to all nodes and the best connected leaves. The first kind suits
/// an irregular fabric. Only the second suits a fat tree: as the root, one spine would get all the traffic.
std::vector<SwitchId> likely_roots(const SwitchGraph& graph, std::size_t count) {
  std::vector<double> remoteness(graph.size());
  std::vector<double> leaf_width(graph.size());
  for (const SwitchId leaf : graph.with_nodes()) {
    const std::vector<std::uint32_t> hops = graph.hops_from(leaf);
    for (SwitchId id = 0; id < graph.size(); ++id) remoteness[id] += hops[id] * graph.adapters[leaf].size();
    for (const SwitchGraph::Port& port : graph.ports[leaf]) leaf_width[leaf] += graph.width_of[port.link];
  }
  std::vector<SwitchId> central(graph.size());
  std::iota(central.begin(), central.end(), 0);
  std::ranges::stable_sort(central, {}, [&](SwitchId id) { return remoteness[id]; });
  std::vector<SwitchId> widest = central;
  std::ranges::stable_sort(widest, std::greater{}, [&](SwitchId id) { return leaf_width[id]; });

  std::vector<SwitchId> roots;
  for (SwitchId place = 0; place < graph.size() && roots.size() < count; ++place) {
    for (const SwitchId id : {central[place], widest[place]}) {
      if (std::ranges::find(roots, id) == roots.end()) roots.push_back(id);
    }
  }
  return roots;
}

/// With the traffic spread equally over the shortest paths.
double busiest_load(const ShortestPaths& shortest_paths) {
  const SwitchGraph& graph = shortest_paths.graph();
  std::vector<double> loads(graph.width_of.size());
  for (const SwitchId to : graph.with_nodes()) {
    std::vector<double> amounts(shortest_paths.states());
    for (SwitchId id = 0; id < graph.size(); ++id) amounts[id] = graph.adapters[id].size();
    const Hops hops = shortest_paths.all_hops(shortest_paths.toward(to));
    std::for_each(hops.rbegin(), hops.rend(), [&](const Hop& hop) {
      const double amount = amounts[hop.from] * hop.share;
      amounts[hop.to] += amount;
      loads[hop.link] += amount * graph.adapters[to].size() / graph.width_of[hop.link];
    });
  }
  return std::ranges::max(loads);
}

}  // namespace

TurnRules updown_rules(const SwitchGraph& graph, SwitchId root) {
  const std::vector<std::uint32_t> depth = graph.hops_from(root);
  TurnRules rules{std::vector<std::uint8_t>(graph.end_of.size())};
  for (SwitchId from = 0; from < graph.size(); ++from) {
    for (const auto& [link, to] : graph.ports[from])
      rules.descends[link] = std::pair(depth[to], to) > std::pair(depth[from], from) ? 1 : 0;
  }
  return rules;
}

SwitchId choose_root(const std::shared_ptr<const SwitchGraph>& graph) {
  SwitchId best = 0;
  double to_beat = HUGE_VAL;
  for (const SwitchId root : likely_roots(*graph, std::max(2.0, root_budget / graph->search_work()))) {
    const double load = busiest_load({graph, updown_rules(*graph, root)});
    if (load >= to_beat) continue;
    to_beat = load * (1 - 1e-6);
    best = root;
  }
  return best;
}

std::optional<SwitchId> find_switch(const Cluster& cluster, std::string_view name) {
  const std::vector<Switch>& switches = cluster.switches();
  auto found = std::ranges::find(switches, name, &Switch::name);
  if (found == switches.end()) {
    if (name.starts_with("0x") || name.starts_with("S-")) name.remove_prefix(2);
    std::uint64_t guid = 0;
    const char* const end = name.data() + name.size();
    if (std::from_chars(name.data(), end, guid, 16).ptr == end && guid != 0)
      found = std::ranges::find(switches, guid, &Switch::guid);
  }
  if (found == switches.end()) return std::nullopt;
  return found - switches.begin();
}

std::string hint_on_switch_names(const Cluster& cluster) {
  const auto unnamed = std::ranges::find_if(cluster.switches(), is_named_by_guid, &Switch::name);
  if (unnamed == cluster.switches().end()) return {};
  return fmt::format("; switches that share a description, or have none, go by their GUIDs, such as {}",
                     unnamed->name);
}

std::string unknown_root_warning(const Cluster& cluster, std::string_view root) {
  return fmt::format("routing_root {:.80} is no switch of the fabric, so another is chosen{}", root,
                     hint_on_switch_names(cluster));
}

}  // namespace sadvise
