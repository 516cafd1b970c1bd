#include "advisor/decide/nodes/background_load.hpp"

#include <algorithm>
#include <map>

namespace sadvise {
namespace {

/// An assumption: the share of its time in which a node of a parallel job is sending.
constexpr double sending_share = 0.25;

bool spans_leaves(const Cluster& cluster, const std::vector<NodeId>& nodes) {
  return std::ranges::any_of(
      nodes, [&](NodeId node) { return cluster.leaf_of(node) != cluster.leaf_of(nodes.front()); });
}

std::vector<LinkLoad> flows_in_tree(const Cluster& cluster, const SwitchTree& tree,
                                    const std::vector<NodeId>& nodes) {
  if (!spans_leaves(cluster, nodes)) return {};
  std::map<SwitchId, std::size_t> below;
  for (const NodeId node : nodes) {
    for (std::optional above = cluster.leaf_of(node); above; above = tree.parent[*above]) ++below[*above];
  }
  std::vector<LinkLoad> flows;
  for (const auto& [id, count] : below) {
    for (const LinkId up : tree.exits[id]) {
      const double share = sending_share * uniform_flows_leaving(count, nodes.size()) /
                           static_cast<double>(tree.exits[id].size());
      flows.insert(flows.end(), {{up, share}, {reverse_of(up), share}});
    }
  }
  return flows;
}

std::vector<LinkLoad> routed_flows(const Network& network, const std::vector<NodeId>& nodes) {
  if (!spans_leaves(network.cluster, nodes)) return {};
  LinkLoads loads(network, Placement{nodes});
  loads.add_all_pairs(sending_share / static_cast<double>(nodes.size() - 1));
  const std::span<const LinkLoad> flows = loads.take().links;
  return {flows.begin(), flows.end()};
}

/// `flows_of` takes the known nodes of one running job.
template <class FlowsOf>
std::vector<double> sum_of_flows(const Cluster& cluster, const std::vector<SlurmJob>& jobs,
                                 FlowsOf flows_of) {
  std::vector<double> flows(cluster.links().size());
  for (const SlurmJob& job : jobs) {
    if (job.state != "RUNNING" || job.nodes.size() < 2) continue;
    std::vector<NodeId> nodes;
    for (const std::string& name : job.nodes) {
      if (const auto node = cluster.find_node(name)) nodes.push_back(*node);
    }
    for (const auto& [link, size] : flows_of(nodes)) flows[link] += size;
  }
  return flows;
}

}  // namespace

std::vector<double> background_load(const Cluster& cluster, const std::vector<SlurmJob>& jobs) {
  const SwitchTree tree(cluster);
  return sum_of_flows(cluster, jobs, [&](const auto& nodes) { return flows_in_tree(cluster, tree, nodes); });
}

std::vector<double> background_load(const Network& network, const std::vector<SlurmJob>& jobs) {
  if (network.routes_as_tree()) return background_load(network.cluster, jobs);
  return sum_of_flows(network.cluster, jobs, [&](const auto& nodes) { return routed_flows(network, nodes); });
}

std::vector<LinkLoad> flows_of_job(const Network& network, const SwitchTree& tree,
                                   const std::vector<NodeId>& nodes) {
  return network.routes_as_tree() ? flows_in_tree(network.cluster, tree, nodes)
                                  : routed_flows(network, nodes);
}

}  // namespace sadvise
