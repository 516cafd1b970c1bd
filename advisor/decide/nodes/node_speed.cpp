#include "advisor/decide/nodes/node_speed.hpp"

#include <algorithm>
#include <map>
#include <string_view>

namespace sadvise {
namespace {

/// Node::slowdown is stated for transfers so large that only rates count.
constexpr double large_transfer_bytes = 1e9;
/// For a suspect whose slowdown is not known: the least at which a probe makes a node suspect.
constexpr double assumed_slowdown = 1.25;

}  // namespace

double node_seconds(const Cluster& cluster, NodeId node, double bytes) {
  const Node& host = cluster.nodes()[node];
  // Traffic is spread equally over a node's adapters, so the slowest one decides.
  const double bytes_each = bytes / static_cast<double>(host.uplinks.size());
  double link_seconds = 0;
  for (const LinkId up : host.uplinks) {
    for (const LinkId id : {up, reverse_of(up)}) {
      const Link& link = cluster.links()[id];
      link_seconds =
          std::max(link_seconds, link.latency_seconds.value + bytes_each * link.seconds_per_byte.value);
    }
  }
  return host.fixed_delay_seconds.value + bytes * host.seconds_per_byte.value + link_seconds;
}

std::vector<double> residual_slowdowns(const Cluster& cluster) {
  const std::vector<Node>& nodes = cluster.nodes();
  std::map<std::string_view, double> typical_seconds;
  const auto typical_of = [&](const std::string& type) {
    const auto [known, is_new] = typical_seconds.try_emplace(type);
    if (is_new) {
      std::vector<double> peers;
      for (NodeId id = 0; id < nodes.size(); ++id) {
        if (nodes[id].type == type) peers.push_back(node_seconds(cluster, id, large_transfer_bytes));
      }
      const auto middle = peers.begin() + (std::ssize(peers) - 1) / 2;
      std::ranges::nth_element(peers, middle);
      known->second = *middle;
    }
    return known->second;
  };

  std::vector<double> residuals(nodes.size(), 1.0);
  for (NodeId id = 0; id < nodes.size(); ++id) {
    if (nodes[id].verdict != Verdict::suspect) continue;
    const double explained = node_seconds(cluster, id, large_transfer_bytes) / typical_of(nodes[id].type);
    const double seen = nodes[id].slowdown ? nodes[id].slowdown->value : assumed_slowdown;
    residuals[id] = std::max(1.0, seen / std::max(1.0, explained));
  }
  return residuals;
}

}  // namespace sadvise
