#include "advisor/decide/slurm_model/best_fit.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <optional>
#include <tuple>
#include <utility>

namespace sadvise {
namespace {

constexpr std::uint32_t unreachable = std::numeric_limits<std::uint32_t>::max();

using Hierarchy = BestFit::Hierarchy;
using Neighbours = std::vector<std::vector<SwitchId>>;

/// A fabric dump has no such hierarchy, so it is read as an admin would write it for Slurm: one more switch
/// joins all the top switches, which in a mesh are all the switches.
Hierarchy hierarchy_of(const Cluster& cluster) {
  Hierarchy hierarchy;
  const bool is_mesh = cluster.layout() == Layout::mesh;
  for (const Switch& each : cluster.switches()) {
    std::vector<SwitchId>& above = hierarchy.parents.emplace_back();
    hierarchy.levels.push_back(is_mesh ? 0 : each.level);
    if (is_mesh) continue;
    for (const LinkId up : each.uplinks) above.push_back(cluster.links()[up].to.index);
    std::ranges::sort(above);
  }
  if (cluster.layout() == Layout::declared) return hierarchy;
  for (std::vector<SwitchId>& above : hierarchy.parents) {
    if (above.empty()) above.push_back(cluster.switches().size());
  }
  hierarchy.parents.emplace_back();
  hierarchy.levels.push_back(std::ranges::max(hierarchy.levels) + 1);
  return hierarchy;
}

/// For each switch, the given nodes below it, in table order.
class NodesBelow {
 public:
  NodesBelow(const Cluster& cluster, const Neighbours& parents, std::span<const FreeNode> sorted)
      : begins_(parents.size() + 1) {
    const std::vector<Stretch> stretches = stretches_of(cluster, parents, sorted);
    for (const Stretch& stretch : stretches) begins_[stretch.above + 1] += stretch.nodes.size();
    std::partial_sum(begins_.begin(), begins_.end(), begins_.begin());
    nodes_.resize(begins_.back());
    std::vector<std::size_t> ends = begins_;
    for (const Stretch& stretch : stretches) {
      std::ranges::copy(stretch.nodes, &nodes_[ends[stretch.above]]);
      ends[stretch.above] += stretch.nodes.size();
    }
  }

  std::size_t size() const { return begins_.size() - 1; }
  std::span<const FreeNode> operator[](SwitchId id) const {
    return std::span(nodes_).subspan(begins_[id], begins_[id + 1] - begins_[id]);
  }

 private:
  /// Nodes that follow each other and have the same leaves, with one of the switches above them.
  struct Stretch {
    SwitchId above = 0;
    std::span<const FreeNode> nodes;
  };

  static std::vector<Stretch> stretches_of(const Cluster& cluster, const Neighbours& parents,
                                           std::span<const FreeNode> sorted) {
    const auto leaf_at = [&](LinkId up) { return cluster.links()[up].to.index; };
    std::vector<Stretch> stretches;
    std::vector<const FreeNode*> last_met_from(parents.size());
    std::vector<SwitchId> pending;
    for (auto begin = sorted.begin(), end = begin; begin != sorted.end(); begin = end) {
      const std::vector<LinkId>& uplinks = cluster.nodes()[begin->id].uplinks;
      end = std::find_if_not(begin + 1, sorted.end(), [&](const FreeNode& node) {
        return std::ranges::equal(uplinks, cluster.nodes()[node.id].uplinks, {}, leaf_at, leaf_at);
      });
      for (const LinkId up : uplinks) pending.push_back(leaf_at(up));
      while (!pending.empty()) {
        const SwitchId above = pending.back();
        pending.pop_back();
        if (std::exchange(last_met_from[above], &*begin) == &*begin) continue;
        stretches.push_back({above, {begin, end}});
        for (const SwitchId parent : parents[above]) pending.push_back(parent);
      }
    }
    return stretches;
  }

  /// One switch's after another's.
  std::vector<FreeNode> nodes_;
  std::vector<std::size_t> begins_;
};

/// The highest switch that has enough nodes, unless a lower one has a lighter node.
std::optional<SwitchId> top_switch(const Hierarchy& hierarchy, const NodesBelow& below, std::size_t count) {
  std::optional<SwitchId> top;
  std::uint32_t top_weight = 0;
  for (SwitchId id = 0; id < below.size(); ++id) {
    if (below[id].size() < count) continue;
    const std::uint32_t weight = std::ranges::min(below[id], {}, &FreeNode::weight).weight;
    if (top && (hierarchy.levels[id] < hierarchy.levels[*top] || weight > top_weight)) continue;
    top = id;
    top_weight = weight;
  }
  return top;
}

/// One run of Slurm's _eval_nodes_topo, on nodes that one switch joins.
///
/// Slurm compares every leaf at every step. Leaves that follow each other in the file and have the same
/// parents are equally far from all other switches, and only the best of them can win. So to save time they
/// are handled here as one SiblingGroup.
class LeafFiller {
 public:
  LeafFiller(const Cluster& cluster, const Hierarchy& hierarchy, NodesBelow below, std::size_t count,
             SizedBy sized_by)
      : parents_(hierarchy.parents),
        levels_(hierarchy.levels),
        below_(std::move(below)),
        is_taken_(cluster.nodes().size()),
        count_(count),
        stated_count_(sized_by == SizedBy::nodes ? count : 1) {
    for (SwitchId id = 0; id < below_.size(); ++id) {
      free_.push_back(std::ssize(below_[id]));
      if (id == 0 || !is_leaf(id) || !is_leaf(id - 1) || parents_[id] != parents_[id - 1])
        groups_.push_back({id});
      groups_.back().end = id + 1;
      group_of_.push_back(groups_.size() - 1);
    }
    for (std::uint32_t group = 0; group < groups_.size(); ++group) {
      for (const SwitchId parent : parents_[groups_[group].begin]) {
        groups_[group].neighbours.push_back(group_of_[parent]);
        groups_[group_of_[parent]].neighbours.push_back(group);
      }
    }
  }

  /// Nodes lighter than `last_weight` are all taken, and their leaves are filled first.
  std::vector<NodeId> fill(std::uint32_t last_weight) {
    const auto is_light = [&](const FreeNode& node) { return node.weight < last_weight; };
    std::vector<SwitchId> started;
    for (SwitchId id = 0; id < below_.size(); ++id) {
      if (std::ranges::none_of(below_[id], is_light)) continue;
      for (const FreeNode& node : below_[id]) {
        if (is_light(node)) take(node.id);
      }
      add_distances_from(id);
      if (is_leaf(id)) started.push_back(id);
    }
    for (const SwitchId leaf : started) take_leaf(leaf);
    while (taken_.size() < count_) {
      const auto leaf = next_leaf();
      if (!leaf) return {};
      add_distances_from(*leaf);
      take_leaf(*leaf);
    }
    std::ranges::sort(taken_);
    return taken_;
  }

 private:
  /// Sibling leaves, or one higher switch.
  struct SiblingGroup {
    SwitchId begin = 0;
    SwitchId end = 0;
    std::vector<std::uint32_t> neighbours;
    /// The sum of the hops to each switch in use.
    std::uint64_t distance = 0;
    std::optional<SwitchId> best;
    /// To every row; found when first needed.
    std::vector<std::uint32_t> hops;
  };

  /// Of several parents, Slurm remembers the last in the file.
  SwitchId parent_of(SwitchId id) const { return parents_[id].empty() ? id : parents_[id].back(); }
  std::ptrdiff_t remaining() const { return static_cast<std::ptrdiff_t>(stated_count_) - std::ssize(taken_); }
  bool is_leaf(SwitchId id) const { return levels_[id] == 0; }

  void take(NodeId node) {
    if (taken_.size() == count_ || is_taken_[node]) return;
    is_taken_[node] = true;
    taken_.push_back(node);
  }

  /// As in Slurm, the counts of the leaf's ancestors stay as they were.
  void take_leaf(SwitchId leaf) {
    for (const FreeNode& node : below_[leaf]) take(node.id);
    free_[leaf] = 0;
  }

  /// The hops from a switch of the group `origin` to each group, including to its own siblings.
  std::vector<std::uint32_t> hops_from(std::uint32_t origin) const {
    std::vector<std::uint32_t> hops(groups_.size(), unreachable);
    std::vector<std::uint32_t> queue{origin};
    hops[origin] = 0;
    for (std::size_t next = 0; next < queue.size(); ++next) {
      for (const std::uint32_t group : groups_[queue[next]].neighbours) {
        if (hops[group] != unreachable) continue;
        hops[group] = hops[queue[next]] + 1;
        queue.push_back(group);
      }
    }
    hops[origin] = 2;
    return hops;
  }

  void add_distances_from(SwitchId origin) {
    std::vector<std::uint32_t>& hops = groups_[group_of_[origin]].hops;
    if (hops.empty()) hops = hops_from(group_of_[origin]);
    for (std::size_t group = 0; group < groups_.size(); ++group) groups_[group].distance += hops[group];
  }

  /// Positive if `left` suits the remaining nodes better than `right`, negative if worse.
  std::ptrdiff_t compare(SwitchId left, SwitchId right) const {
    while (std::max(free_[left], free_[right]) < remaining() && parent_of(left) != parent_of(right) &&
           (parent_of(left) != left || parent_of(right) != right)) {
      left = parent_of(left);
      right = parent_of(right);
    }
    const std::ptrdiff_t surplus = free_[left] - free_[right];
    if (surplus != 0) return std::min(free_[left], free_[right]) >= remaining() ? -surplus : surplus;
    return std::ptrdiff_t{levels_[right]} - levels_[left];
  }

  /// A group's leaf with the most free nodes stays its best until it is taken, or the remaining nodes fit
  /// into it.
  void update_best(SiblingGroup& group) const {
    if (group.best && free_[*group.best] > 0 && free_[*group.best] < remaining()) return;
    group.best.reset();
    for (SwitchId id = group.begin; id < group.end; ++id) {
      if (free_[id] > 0 && is_leaf(id) && (!group.best || compare(id, *group.best) > 0)) group.best = id;
    }
  }

  std::optional<SwitchId> next_leaf() {
    const SiblingGroup* best = nullptr;
    for (SiblingGroup& group : groups_) {
      if (best != nullptr && group.distance > best->distance) continue;
      update_best(group);
      if (!group.best) continue;
      if (best == nullptr || compare(*group.best, *best->best) >= (group.distance < best->distance ? 0 : 1))
        best = &group;
    }
    return best == nullptr ? std::nullopt : best->best;
  }

  const Neighbours& parents_;
  const std::vector<std::uint32_t>& levels_;
  NodesBelow below_;
  std::vector<std::ptrdiff_t> free_;
  std::vector<SiblingGroup> groups_;
  std::vector<std::uint32_t> group_of_;
  std::vector<bool> is_taken_;
  std::vector<NodeId> taken_;
  std::size_t count_;
  std::size_t stated_count_;
};

std::vector<FreeNode> in_table_order(std::span<const FreeNode> free) {
  std::vector<FreeNode> sorted(free.begin(), free.end());
  if (!std::ranges::is_sorted(sorted, {}, &FreeNode::id)) std::ranges::sort(sorted, {}, &FreeNode::id);
  return sorted;
}

/// Ascending, and each once.
std::vector<std::uint32_t> weights_of(std::span<const FreeNode> nodes) {
  std::vector<std::uint32_t> weights;
  for (const FreeNode& node : nodes) {
    if (weights.empty() || weights.back() != node.weight) weights.push_back(node.weight);
  }
  std::ranges::sort(weights);
  weights.erase(std::unique(weights.begin(), weights.end()), weights.end());
  return weights;
}

}  // namespace

BestFit::BestFit(const Cluster& cluster) : cluster_(cluster), hierarchy_(hierarchy_of(cluster)) {}

std::vector<NodeId> BestFit::choose(std::span<const FreeNode> free, std::size_t count,
                                    SizedBy sized_by) const {
  if (count == 0) return {};
  const std::vector<FreeNode> sorted = in_table_order(free);

  // slurmctld offers one more weight class at a time.
  std::vector<FreeNode> offered;
  for (const std::uint32_t limit : weights_of(sorted)) {
    offered = sorted;
    std::erase_if(offered, [&](const FreeNode& node) { return node.weight > limit; });
    if (offered.size() < count) continue;
    NodesBelow below(cluster_, hierarchy_.parents, offered);
    const auto top = top_switch(hierarchy_, below, count);
    if (!top) continue;
    if (below[*top].size() < offered.size()) below = NodesBelow(cluster_, hierarchy_.parents, below[*top]);
    return LeafFiller(cluster_, hierarchy_, std::move(below), count, sized_by).fill(limit);
  }
  return {};
}

std::vector<NodeId> best_fit(const Cluster& cluster, std::span<const FreeNode> free, std::size_t count,
                             SizedBy sized_by) {
  return BestFit(cluster).choose(free, count, sized_by);
}

std::vector<NodeId> consecutive_fit(std::span<const FreeNode> free, std::size_t count) {
  if (free.size() < count) return {};
  struct ConsecutiveNodes {
    FreeNode first;
    std::size_t length = 0;
  };
  std::vector<ConsecutiveNodes> blocks;
  for (const FreeNode& node : in_table_order(free)) {
    if (blocks.empty() || blocks.back().first.weight != node.weight ||
        blocks.back().first.id + blocks.back().length != node.id)
      blocks.push_back({node});
    ++blocks.back().length;
  }
  std::vector<NodeId> taken;
  while (taken.size() < count) {
    const std::size_t remaining = count - taken.size();
    const auto best = std::ranges::min_element(blocks, {}, [&](const ConsecutiveNodes& block) {
      const bool fits = block.length >= remaining;
      return std::tuple(block.first.weight, !fits,
                        fits ? block.length - remaining : remaining - block.length);
    });
    for (NodeId offset = 0; offset < std::min(best->length, remaining); ++offset)
      taken.push_back(best->first.id + offset);
    blocks.erase(best);
  }
  std::ranges::sort(taken);
  return taken;
}

}  // namespace sadvise
