#include "advisor/decide/replay/replay_selector.hpp"

#include <algorithm>
#include <map>

#include "advisor/decide/nodes/background_load.hpp"
#include "advisor/decide/slurm_model/best_fit.hpp"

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

ReplaySelector::ReplaySelector(const Network& network, const Snapshot& snapshot)
    : network_(network), catalog_(snapshot, network.cluster, network.cluster) {}

std::optional<std::vector<NodeId>> ReplaySelector::move(const std::vector<NodeId>& offer,
                                                        const std::vector<NodeId>& baseline,
                                                        const std::vector<SlurmJob>& running) const {
  const Cluster& cluster = network_.cluster;
  const StartingJob job{.is_one_node = baseline.size() == 1};
  std::vector<OfferedNode> offered;
  offered.reserve(offer.size());
  for (const NodeId id : offer) {
    const bool is_in_baseline = std::ranges::binary_search(baseline, id);
    offered.push_back(catalog_.offer(cluster.nodes()[id].name, Occupancy::idle, is_in_baseline, job)
                          .value_or(OfferedNode{}));
  }
  const StartPlanner planner(std::move(offered), false);

  std::optional<NodeChoice> choice;
  if (std::optional<NodeQuery> query = planner.query()) {
    const std::vector<double> background = background_load(network_, running);
    query->background = background;
    choice = choose_nodes(network_, *query);
  }
  for (const OfferSubset& proposal : planner.conclude(cluster, std::move(choice)).proposals) {
    std::vector<FreeNode> within;
    for (std::size_t place = 0; place < offer.size(); ++place) {
      if (proposal[place]) within.push_back({offer[place]});
    }
    std::vector<NodeId> nodes = best_fit(cluster, within, baseline.size());
    const std::vector<std::uint8_t> groups = planner.groups();
    if (nodes != baseline && count_by_group(nodes, offer, groups) == count_by_group(baseline, offer, groups))
      return nodes;
  }
  return std::nullopt;
}

}  // namespace sadvise
