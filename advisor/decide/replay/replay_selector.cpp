#include "advisor/decide/replay/replay_selector.hpp"

#include <algorithm>
#include <map>

#include "advisor/decide/nodes/node_catalog.hpp"

namespace sadvise {
namespace {

/// The selector keeps a result only if it has as many nodes of each group as the baseline.
std::map<std::uint8_t, std::size_t> count_by_group(const std::vector<NodeId>& nodes,
                                                   const std::vector<NodeId>& offer,
                                                   const std::vector<std::uint8_t>& groups) {
  std::map<std::uint8_t, std::size_t> counts;
  for (const NodeId id : nodes) ++counts[groups[std::ranges::lower_bound(offer, id) - offer.begin()]];
  return counts;
}

}  // namespace

ReplaySelector::ReplaySelector(const ReplayNetwork& network) : network_(network) {
  const Cluster& cluster = network.prepared().network.cluster;
  Snapshot snapshot;
  for (const Node& node : cluster.nodes())
    snapshot.nodes.push_back({.name = node.name, .platform = node.type});
  const NodeCatalog catalog(snapshot, cluster, cluster);
  for (const Node& node : cluster.nodes()) {
    for_one_node_.push_back(catalog.offer(node.name, Occupancy::idle, false, {.is_one_node = true}).value());
    for_several_nodes_.push_back(catalog.offer(node.name, Occupancy::idle, false, {}).value());
  }
}

std::optional<std::vector<NodeId>> ReplaySelector::move(const std::vector<NodeId>& offer,
                                                        const std::vector<NodeId>& baseline) const {
  const PreparedNetwork& prepared = network_.prepared();
  const std::vector<OfferedNode>& idle = baseline.size() == 1 ? for_one_node_ : for_several_nodes_;
  std::vector<OfferedNode> offered;
  offered.reserve(offer.size());
  for (const NodeId id : offer) offered.push_back(idle[id]);
  for (const NodeId id : baseline)
    offered[std::ranges::lower_bound(offer, id) - offer.begin()].is_in_baseline = true;
  const StartPlanner planner(std::move(offered), false);

  std::optional<NodeChoice> choice;
  if (std::optional<NodeQuery> query = planner.query()) choice = network_.search(std::move(*query));
  for (const OfferSubset& proposal :
       planner.conclude(prepared.network.cluster, std::move(choice)).proposals) {
    std::vector<FreeNode> within;
    for (std::size_t place = 0; place < offer.size(); ++place) {
      if (proposal[place]) within.push_back({offer[place]});
    }
    std::vector<NodeId> nodes = prepared.best_fit.choose(within, baseline.size());
    const std::vector<std::uint8_t> groups = planner.groups();
    if (nodes != baseline && count_by_group(nodes, offer, groups) == count_by_group(baseline, offer, groups))
      return nodes;
  }
  return std::nullopt;
}

}  // namespace sadvise
