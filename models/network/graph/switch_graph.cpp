#include "models/network/graph/switch_graph.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "models/core/error.hpp"

namespace sadvise {
namespace {

template <class Height>
void point_toward_higher(Topology& topology, Height height_of) {
  for (Cable& cable : topology.cables) {
    if (cable.lower.is_node || height_of(cable.lower.index) < height_of(cable.upper)) continue;
    std::swap(cable.lower.index, cable.upper);
    std::swap(cable.lower_port, cable.upper_port);
  }
}

}  // namespace

SwitchGraph::SwitchGraph(const Cluster& cluster) : ports(cluster.switches().size()), adapters(ports.size()) {
  const double fastest = std::ranges::max(cluster.links(), {}, &Link::nominal_mb_s).nominal_mb_s;
  for (LinkId id = 0; id < cluster.links().size(); ++id) {
    const Link& link = cluster.links()[id];
    end_of.push_back(link.to.index);
    width_of.push_back(link.nominal_mb_s > 0 ? link.nominal_mb_s / fastest : 1);
    if (link.from.is_node) adapters[link.to.index].push_back(id);
    if (link.is_access()) continue;
    ports[link.from.index].push_back({id, link.to.index});
    ++link_count;
  }
}

std::vector<SwitchId> SwitchGraph::with_nodes() const {
  std::vector<SwitchId> found;
  for (SwitchId id = 0; id < size(); ++id) {
    if (has_nodes(id)) found.push_back(id);
  }
  return found;
}

std::vector<std::uint32_t> SwitchGraph::hops_from(std::span<const SwitchId> origins) const {
  std::vector<std::uint32_t> hops(size(), unreached);
  std::vector<SwitchId> queue(origins.begin(), origins.end());
  for (const SwitchId origin : origins) hops[origin] = 0;
  for (std::size_t next = 0; next < queue.size(); ++next) {
    for (const Port& port : ports[queue[next]]) {
      if (hops[port.to] != unreached) continue;
      hops[port.to] = hops[queue[next]] + 1;
      queue.push_back(port.to);
    }
  }
  return hops;
}

void check_switch_count(const SwitchGraph& graph) {
  if (graph.size() <= SwitchGraph::max_switches) return;
  throw Error(fmt::format("cannot route the fabric: it has {} switches, and the limit is {}", graph.size(),
                          SwitchGraph::max_switches));
}

void check_routable(const Cluster& cluster, const SwitchGraph& graph) {
  check_switch_count(graph);
  const std::vector<std::uint32_t> hops = graph.hops_from(0);
  const auto apart = std::ranges::find(hops, SwitchGraph::unreached);
  if (apart == hops.end()) return;
  throw Error(
      fmt::format("cannot route the fabric: it is split, with no path from {} to {} ({} of {} switches "
                  "are cut off)",
                  cluster.switches().front().name, cluster.switches()[apart - hops.begin()].name,
                  std::ranges::count(hops, SwitchGraph::unreached), hops.size()));
}

void point_cables_upward(Topology& topology) {
  // Any order without a circle will do for finding the distances.
  point_toward_higher(topology, [](SwitchId id) { return id; });
  const Cluster cluster(topology, {});
  const SwitchGraph graph(cluster);
  check_routable(cluster, graph);

  const std::vector<std::uint32_t> above_nodes = graph.hops_from(graph.with_nodes());
  const SwitchId top = std::ranges::max_element(above_nodes) - above_nodes.begin();
  const std::vector<std::uint32_t> below_top = graph.hops_from(top);
  point_toward_higher(topology, [&](SwitchId id) {
    return std::tuple(above_nodes[id], graph.size() - below_top[id], graph.size() - id);
  });
  std::ranges::sort(topology.cables, {},
                    [](const Cable& cable) { return std::pair(cable.upper, cable.upper_port); });
}

}  // namespace sadvise
