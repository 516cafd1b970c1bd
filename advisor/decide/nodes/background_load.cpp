#include "advisor/decide/nodes/background_load.hpp"

#include <algorithm>
#include <map>

#include "advisor/decide/nodes/switch_tree.hpp"
#include "models/schedules/link_loads.hpp"

namespace sadvise {
namespace {

/// An assumption: the share of its time in which a node of a parallel job is sending.
constexpr double sending_share = 0.25;

using Jobs = std::vector<std::vector<NodeId>>;

/// The known nodes of each running job that has traffic between switches.
Jobs spanning_jobs(const Cluster& cluster, const std::vector<SlurmJob>& jobs) {
  Jobs spanning;
  for (const SlurmJob& job : jobs) {
    if (job.state != "RUNNING" || job.nodes.size() < 2) continue;
    std::vector<NodeId> nodes;
    for (const std::string& name : job.nodes) {
      if (const auto node = cluster.find_node(name)) nodes.push_back(*node);
    }
    const auto is_apart = [&](NodeId node) {
      return cluster.leaf_of(node) != cluster.leaf_of(nodes.front());
    };
    if (std::ranges::any_of(nodes, is_apart)) spanning.push_back(std::move(nodes));
  }
  return spanning;
}

}  // namespace

std::vector<double> background_load(const Cluster& cluster, const std::vector<SlurmJob>& jobs) {
  const SwitchTree tree(cluster);
  std::vector<double> flows(cluster.links().size());
  for (const std::vector<NodeId>& nodes : spanning_jobs(cluster, jobs)) {
    std::map<SwitchId, std::size_t> below;
    for (const NodeId node : nodes) {
      for (std::optional above = cluster.leaf_of(node); above; above = tree.parent[*above]) ++below[*above];
    }
    for (const auto& [id, count] : below) {
      for (const LinkId up : tree.exits[id]) {
        const double share = sending_share * uniform_flows_leaving(count, nodes.size()) /
                             static_cast<double>(tree.exits[id].size());
        flows[up] += share;
        flows[reverse_of(up)] += share;
      }
    }
  }
  return flows;
}

std::vector<double> background_load(const Network& network, const std::vector<SlurmJob>& jobs) {
  if (network.routes_as_tree()) return background_load(network.cluster, jobs);
  std::vector<double> flows(network.cluster.links().size());
  for (const std::vector<NodeId>& nodes : spanning_jobs(network.cluster, jobs)) {
    LinkLoads loads(network, Placement{nodes});
    loads.add_all_pairs(sending_share / static_cast<double>(nodes.size() - 1));
    for (const auto& [link, size] : loads.take().links) flows[link] += size;
  }
  return flows;
}

}  // namespace sadvise
