#include "advisor/decide/background_load.hpp"

#include <map>

#include "advisor/decide/switch_tree.hpp"

namespace sadvise {
namespace {

/// An assumption: the share of its time in which a node of a parallel job is sending.
constexpr double sending_share = 0.25;

}  // namespace

std::vector<double> background_load(const Cluster& cluster, const std::vector<SlurmJob>& jobs) {
  const SwitchTree tree(cluster);
  std::vector<double> flows(cluster.links().size());
  for (const SlurmJob& job : jobs) {
    if (job.state != "RUNNING" || job.nodes.size() < 2) continue;
    std::map<SwitchId, std::size_t> below;
    std::size_t known = 0;
    for (const std::string& name : job.nodes) {
      const auto node = cluster.find_node(name);
      if (!node) continue;
      ++known;
      for (std::optional above = cluster.leaf_of(*node); above; above = tree.parent[*above]) ++below[*above];
    }
    for (const auto& [id, nodes] : below) {
      for (const LinkId up : tree.exits[id]) {
        const double share =
            sending_share * uniform_flows_leaving(nodes, known) / static_cast<double>(tree.exits[id].size());
        flows[up] += share;
        flows[reverse_of(up)] += share;
      }
    }
  }
  return flows;
}

}  // namespace sadvise
