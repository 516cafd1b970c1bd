#include "advisor/decide/nodes/switch_tree.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "models/network/graph/disjoint_sets.hpp"

namespace sadvise {
namespace {

SwitchId upper_end(const Cluster& cluster, LinkId up) { return cluster.links()[up].to.index; }

void set_parent(SwitchTree& tree, SwitchId parent, SwitchId child) {
  tree.parent[child] = parent;
  tree.children[parent].push_back(child);
}

void follow_first_parents(const Cluster& cluster, SwitchTree& tree) {
  const std::vector<Switch>& switches = cluster.switches();
  for (SwitchId id = 0; id < switches.size(); ++id) {
    if (!switches[id].uplinks.empty()) set_parent(tree, upper_end(cluster, switches[id].uplinks.front()), id);
  }
  for (SwitchId id = 0; id < switches.size(); ++id) {
    std::vector<LinkId>& exits = tree.exits[id];
    if (tree.children[id].empty()) {
      exits = switches[id].uplinks;
      continue;
    }
    for (const LinkId up : switches[tree.children[id].front()].uplinks) {
      const std::vector<LinkId>& onward = switches[upper_end(cluster, up)].uplinks;
      exits.insert(exits.end(), onward.begin(), onward.end());
    }
    std::ranges::sort(exits);
    exits.erase(std::unique(exits.begin(), exits.end()), exits.end());
  }
}

/// Where links have failed, siblings need not have the same first parent. So the switches of a level that
/// share children form one group, which the first of them represents.
void follow_switch_groups(const Cluster& cluster, SwitchTree& tree) {
  const std::vector<Switch>& switches = cluster.switches();
  DisjointSets groups(switches.size());
  for (const Switch& each : switches) {
    for (const LinkId up : each.uplinks) {
      const SwitchId first = upper_end(cluster, each.uplinks.front());
      if (switches[upper_end(cluster, up)].level == switches[first].level)
        groups.join(upper_end(cluster, up), first);
    }
  }
  for (SwitchId id = 0; id < switches.size(); ++id) {
    std::vector<LinkId>& exits = tree.exits[groups.set_of(id)];
    exits.insert(exits.end(), switches[id].uplinks.begin(), switches[id].uplinks.end());
  }
  for (SwitchId id = 0; id < switches.size(); ++id) {
    if (!tree.exits[id].empty())
      set_parent(tree, groups.set_of(upper_end(cluster, tree.exits[id].front())), id);
  }
}

/// The neighbour with the most links to `group`, preferring one that has no parent yet.
SwitchId closest_to(SwitchId group, const Cluster& cluster, const SwitchTree& tree,
                    const std::vector<SwitchId>& group_of) {
  std::map<SwitchId, std::size_t> links_to;
  for (const LinkId exit : tree.exits[group]) ++links_to[group_of[upper_end(cluster, exit)]];
  const auto closeness = [&](const auto& neighbour) {
    return std::pair(!tree.parent[neighbour.first], neighbour.second);
  };
  return std::ranges::max_element(links_to, {}, closeness)->first;
}

/// Joins each group with its closest neighbour, round after round. On a torus that gives ever larger blocks.
void group_neighbours(const Cluster& cluster, SwitchTree& tree) {
  for (LinkId link = 0; link < cluster.links().size(); ++link) {
    if (!cluster.links()[link].is_access()) tree.exits[cluster.links()[link].from.index].push_back(link);
  }
  std::vector<SwitchId> group_of(cluster.switches().size());
  std::iota(group_of.begin(), group_of.end(), 0);
  for (SwitchId begin = 0, end = group_of.size(); end - begin > 1;
       begin = std::exchange(end, tree.parent.size())) {
    for (SwitchId group = begin; group < end; ++group) {
      if (tree.parent[group]) continue;
      const SwitchId closest = closest_to(group, cluster, tree, group_of);
      if (!tree.parent[closest]) {
        tree.parent.emplace_back();
        tree.children.emplace_back();
        tree.exits.emplace_back();
        tree.level.push_back(tree.level[group] + 1);
        set_parent(tree, tree.parent.size() - 1, closest);
      }
      set_parent(tree, *tree.parent[closest], group);
    }
    for (SwitchId& group : group_of) group = *tree.parent[group];
    for (SwitchId group = begin; group < end; ++group) {
      const SwitchId parent = *tree.parent[group];
      std::ranges::copy_if(tree.exits[group], std::back_inserter(tree.exits[parent]),
                           [&](LinkId exit) { return group_of[upper_end(cluster, exit)] != parent; });
    }
  }
}

}  // namespace

SwitchTree::SwitchTree(const Cluster& cluster)
    : parent(cluster.switches().size()), children(parent.size()), exits(parent.size()), level(parent.size()) {
  if (cluster.layout() == Layout::mesh) {
    group_neighbours(cluster, *this);
  } else {
    std::ranges::transform(cluster.switches(), level.begin(), &Switch::level);
    cluster.layout() == Layout::declared ? follow_first_parents(cluster, *this)
                                         : follow_switch_groups(cluster, *this);
  }
  children_first.resize(parent.size());
  std::iota(children_first.begin(), children_first.end(), 0);
  std::ranges::stable_sort(children_first, {}, [&](SwitchId id) { return level[id]; });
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
