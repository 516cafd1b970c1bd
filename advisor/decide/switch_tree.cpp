#include "advisor/decide/switch_tree.hpp"

#include <algorithm>
#include <numeric>

namespace sadvise {

SwitchTree::SwitchTree(const Cluster& cluster)
    : parent(cluster.switches().size()),
      children(parent.size()),
      exits(parent.size()),
      children_first(parent.size()) {
  const std::vector<Switch>& switches = cluster.switches();
  for (SwitchId id = 0; id < switches.size(); ++id) {
    if (switches[id].uplinks.empty()) continue;
    parent[id] = cluster.links()[switches[id].uplinks.front()].to.index;
    children[*parent[id]].push_back(id);
  }
  for (SwitchId id = 0; id < switches.size(); ++id) {
    if (children[id].empty()) {
      exits[id] = switches[id].uplinks;
      continue;
    }
    for (const LinkId up : switches[children[id].front()].uplinks) {
      const std::vector<LinkId>& onward = switches[cluster.links()[up].to.index].uplinks;
      exits[id].insert(exits[id].end(), onward.begin(), onward.end());
    }
    std::ranges::sort(exits[id]);
    exits[id].erase(std::unique(exits[id].begin(), exits[id].end()), exits[id].end());
  }
  std::iota(children_first.begin(), children_first.end(), 0);
  std::ranges::stable_sort(children_first, {}, [&](SwitchId id) { return switches[id].level; });
}

std::vector<std::size_t> SwitchTree::count_below(const Cluster& cluster,
                                                 std::span<const NodeId> nodes) const {
  std::vector<std::size_t> counts(parent.size());
  for (const NodeId node : nodes) {
    for (std::optional above = cluster.leaf_of(node); above; above = parent[*above]) ++counts[*above];
  }
  return counts;
}

}  // namespace sadvise
