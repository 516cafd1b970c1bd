#include "models/network/fit/blame.hpp"

#include <algorithm>
#include <map>

namespace sadvise {
namespace {

/// One bad pair cannot say which of its cables is at fault.
constexpr std::size_t min_bad_pairs = 2;
constexpr std::size_t min_nodes_of_bad_leaf = 3;

/// Sorted.
std::vector<CableId> cables_between(const Network& network, NodePair nodes) {
  const Cluster& cluster = network.cluster;
  std::vector<CableId> cables{cable_of_node(cluster, nodes.first), cable_of_node(cluster, nodes.second)};
  Route route;
  network.append_route(nodes.first, nodes.second, route);
  for (const LinkShare& part : route) {
    if (!cluster.links()[part.link].is_access()) cables.push_back(cable_of(part.link));
  }
  std::ranges::sort(cables);
  cables.erase(std::unique(cables.begin(), cables.end()), cables.end());
  return cables;
}

class BlameSearch {
 public:
  BlameSearch(const Network& network, std::span<const JudgedPair> pairs)
      : cluster_(network.cluster), pairs_(pairs), open_pairs_(cluster_.links().size() / 2) {
    blame_.is_cleared.resize(open_pairs_.size());
    for (std::size_t index = 0; index < pairs.size(); ++index) {
      std::vector<CableId> cables = cables_between(network, pairs[index].nodes);
      if (pairs[index].is_bad) {
        unexplained_.emplace(index, std::move(cables));
      } else {
        for (const CableId cable : cables) blame_.is_cleared[cable] = true;
      }
    }
    for (auto& [index, cables] : unexplained_) {
      std::erase_if(cables, [&](CableId cable) { return blame_.is_cleared[cable]; });
      for (const CableId cable : cables) {
        pairs_of_cable_[cable].push_back(index);
        ++open_pairs_[cable];
      }
    }
  }

  CableBlame run() && {
    blame_bad_leaves();
    for (auto most = std::ranges::max_element(open_pairs_); *most >= min_bad_pairs;
         most = std::ranges::max_element(open_pairs_)) {
      const std::vector<CableId> equals = cables_shared_with(most - open_pairs_.begin());
      for (const CableId cable : equals) {
        std::vector<CableId> rivals = equals;
        std::erase(rivals, cable);
        blame(cable, std::move(rivals));
      }
    }
    for (const auto& [index, cables] : unexplained_) blame_.unexplained.push_back(index);
    return std::move(blame_);
  }

 private:
  /// Where a leaf's nodes are bad even with each other, all are blamed. The greedy search would leave out the
  /// last, whose pairs the others explain.
  void blame_bad_leaves() {
    std::set<SwitchId> leaves;
    for (const auto& [index, cables] : unexplained_) {
      const auto [first, second] = pairs_[index].nodes;
      if (cluster_.leaf_of(first) == cluster_.leaf_of(second)) leaves.insert(cluster_.leaf_of(first));
    }
    for (const SwitchId leaf : leaves) {
      std::set<CableId> bad;
      bool has_good_node = false;
      for (const LinkId down : cluster_.switches()[leaf].downlinks) {
        const Endpoint below = cluster_.links()[down].to;
        if (!below.is_node) continue;
        const CableId cable = cable_of_node(cluster_, below.index);
        has_good_node = has_good_node || blame_.is_cleared[cable];
        if (pairs_of_cable_.contains(cable) && pairs_of_cable_.at(cable).size() >= min_bad_pairs)
          bad.insert(cable);
      }
      if (has_good_node || bad.size() < min_nodes_of_bad_leaf) continue;
      for (const CableId cable : bad) blame(cable, {});
    }
  }

  /// Those that all of its unexplained pairs cross, itself included.
  std::vector<CableId> cables_shared_with(CableId cable) const {
    std::vector<CableId> shared;
    for (const std::size_t index : pairs_of_cable_.at(cable)) {
      const auto open = unexplained_.find(index);
      if (open == unexplained_.end()) continue;
      if (shared.empty()) shared = open->second;
      std::erase_if(shared, [&](CableId each) { return !std::ranges::binary_search(open->second, each); });
    }
    return shared;
  }

  void blame(CableId cable, std::vector<CableId> rivals) {
    blame_.culprits.push_back({cable, pairs_of_cable_.at(cable), std::move(rivals)});
    for (const std::size_t index : pairs_of_cable_.at(cable)) {
      const auto open = unexplained_.find(index);
      if (open == unexplained_.end()) continue;
      for (const CableId each : open->second) --open_pairs_[each];
      unexplained_.erase(open);
    }
  }

  const Cluster& cluster_;
  std::span<const JudgedPair> pairs_;
  /// By cable: how many unexplained pairs cross it.
  std::vector<std::size_t> open_pairs_;
  /// By the index of a bad pair: its cables that are not cleared.
  std::map<std::size_t, std::vector<CableId>> unexplained_;
  std::map<CableId, std::vector<std::size_t>> pairs_of_cable_;
  CableBlame blame_;
};

}  // namespace

CableBlame blame_cables(const Network& network, std::span<const JudgedPair> pairs) {
  return BlameSearch(network, pairs).run();
}

}  // namespace sadvise
