#include "advisor/decide/replay/replay_network.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "advisor/decide/margin.hpp"
#include "advisor/decide/nodes/background_load.hpp"

namespace sadvise {
namespace {

/// Sums of its multiples are exact, so a job's end leaves no rounding error on its links.
constexpr double flow_unit = 0x1p-36;

Network ideal_network(const Cluster& cluster) {
  Topology topology{.switches = {"all"}};
  Node host = cluster.nodes().front();
  Link adapter = cluster.links()[host.uplinks.front()];
  const auto keep_less = [](Figure& least, double value) { least.value = std::min(least.value, value); };
  for (const Node& node : cluster.nodes()) {
    topology.cables.push_back({{true, static_cast<std::uint32_t>(topology.nodes.size())}, 0});
    topology.nodes.push_back(node.name);
    keep_less(host.fixed_delay_seconds, node.fixed_delay_seconds.value);
    keep_less(host.seconds_per_byte, node.seconds_per_byte.value);
    for (const LinkId up : node.uplinks) {
      for (const LinkId id : {up, reverse_of(up)}) {
        const Link& link = cluster.links()[id];
        keep_less(adapter.latency_seconds, link.latency_seconds.value);
        keep_less(adapter.seconds_per_byte,
                  link.seconds_per_byte.value / static_cast<double>(node.uplinks.size()));
      }
    }
  }

  Network ideal = Network::from_topology(topology);
  for (NodeId id = 0; id < ideal.cluster.nodes().size(); ++id) {
    ideal.cluster.node(id).fixed_delay_seconds = host.fixed_delay_seconds;
    ideal.cluster.node(id).seconds_per_byte = host.seconds_per_byte;
  }
  for (LinkId id = 0; id < ideal.cluster.links().size(); ++id) {
    ideal.cluster.link(id).latency_seconds = adapter.latency_seconds;
    ideal.cluster.link(id).seconds_per_byte = adapter.seconds_per_byte;
  }
  return ideal;
}

}  // namespace

ReplayNetwork::ReplayNetwork(const Network& network)
    : prepared_(network),
      background_(network.cluster.links().size()),
      ideal_(ideal_network(network.cluster)) {}

std::vector<LinkLoad> ReplayNetwork::add_job(const std::vector<NodeId>& nodes) {
  std::vector<LinkLoad> flows = flows_of_job(prepared_.network, prepared_.tree, nodes);
  for (auto& [link, size] : flows) {
    size = std::round(size / flow_unit) * flow_unit;
    background_[link] += size;
  }
  return flows;
}

void ReplayNetwork::remove_job(const std::vector<LinkLoad>& flows) {
  for (const auto& [link, size] : flows) background_[link] -= size;
}

Estimate ReplayNetwork::predict(const std::vector<NodeId>& nodes) const {
  return predict_seconds(prepared_.network, Placement{nodes}, PatternTraffic{}, background_);
}

bool ReplayNetwork::may_gain(const std::vector<NodeId>& baseline, const Estimate& seconds) {
  const std::vector<Node>& nodes = prepared_.network.cluster.nodes();
  return std::ranges::any_of(baseline, [&](NodeId id) { return nodes[id].verdict == Verdict::suspect; }) ||
         is_clear_gain(seconds, {least_seconds(baseline.size())});
}

NodeChoice ReplayNetwork::search(NodeQuery query) const {
  query.background = background_;
  return choose_nodes(prepared_, query);
}

double ReplayNetwork::least_seconds(std::size_t nodes) {
  const auto [known, is_new] = least_seconds_.try_emplace(nodes);
  if (is_new) {
    Placement placement{std::vector<NodeId>(nodes)};
    std::iota(placement.node_of_rank.begin(), placement.node_of_rank.end(), 0);
    known->second = predict_seconds(ideal_, placement, PatternTraffic{}).value;
  }
  return known->second;
}

}  // namespace sadvise
