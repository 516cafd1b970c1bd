#include "advisor/decide/best_fit.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <set>
#include <tuple>

namespace sadvise {
namespace {

constexpr std::uint32_t unreachable = std::numeric_limits<std::uint32_t>::max();

/// For each switch, the given nodes below it, in table order.
std::vector<std::vector<FreeNode>> nodes_below(const Cluster& cluster, std::span<const FreeNode> sorted) {
  std::vector<std::vector<FreeNode>> below(cluster.switches().size());
  std::vector<LinkId> pending;
  for (const FreeNode& node : sorted) {
    pending = cluster.nodes()[node.id].uplinks;
    while (!pending.empty()) {
      const SwitchId above = cluster.links()[pending.back()].to.index;
      pending.pop_back();
      if (!below[above].empty() && below[above].back().id == node.id) continue;
      below[above].push_back(node);
      const std::vector<LinkId>& onward = cluster.switches()[above].uplinks;
      pending.insert(pending.end(), onward.begin(), onward.end());
    }
  }
  return below;
}

/// The nodes below the highest switch that has enough of them, unless a lower one has a lighter node.
std::vector<FreeNode> below_top_switch(const Cluster& cluster, std::span<const FreeNode> sorted,
                                       std::size_t count) {
  const auto below = nodes_below(cluster, sorted);
  std::optional<SwitchId> top;
  std::uint32_t top_weight = 0;
  for (SwitchId id = 0; id < below.size(); ++id) {
    if (below[id].size() < count) continue;
    const std::uint32_t weight = std::ranges::min(below[id], {}, &FreeNode::weight).weight;
    if (top && (cluster.switches()[id].level < cluster.switches()[*top].level || weight > top_weight))
      continue;
    top = id;
    top_weight = weight;
  }
  return top ? below[*top] : std::vector<FreeNode>{};
}

/// One run of Slurm's _eval_nodes_topo, on nodes that one switch joins.
class LeafFiller {
 public:
  LeafFiller(const Cluster& cluster, std::span<const FreeNode> sorted, std::size_t count, SizedBy sized_by)
      : cluster_(cluster),
        below_(nodes_below(cluster, sorted)),
        distance_(below_.size()),
        is_taken_(cluster.nodes().size()),
        count_(count),
        stated_count_(sized_by == SizedBy::nodes ? count : 1) {
    for (SwitchId id = 0; id < below_.size(); ++id) {
      free_.push_back(std::ssize(below_[id]));
      // Of several parents, Slurm remembers the last in the file.
      std::optional<SwitchId> parent;
      for (const LinkId up : cluster.switches()[id].uplinks)
        parent = std::max(parent.value_or(0), cluster.links()[up].to.index);
      parent_.push_back(parent.value_or(id));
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
  bool is_leaf(SwitchId id) const { return cluster_.switches()[id].level == 0; }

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

  void add_distances_from(SwitchId origin) {
    std::vector<std::uint32_t> hops(below_.size(), unreachable);
    std::vector<SwitchId> queue{origin};
    hops[origin] = 0;
    for (std::size_t next = 0; next < queue.size(); ++next) {
      const SwitchId from = queue[next];
      const auto cross = [&](LinkId link) {
        const SwitchId to = cluster_.links()[link].to.index;
        if (hops[to] != unreachable) return;
        hops[to] = hops[from] + 1;
        queue.push_back(to);
      };
      std::ranges::for_each(cluster_.switches()[from].uplinks, cross);
      if (!is_leaf(from)) {
        for (const LinkId down : cluster_.switches()[from].downlinks) {
          if (!cluster_.links()[down].to.is_node) cross(down);
        }
      }
    }
    for (const SwitchId id : queue) distance_[id] += hops[id];
  }

  /// Positive if `left` suits the remaining nodes better than `right`, negative if worse.
  std::ptrdiff_t compare(SwitchId left, SwitchId right) const {
    const std::ptrdiff_t remaining = static_cast<std::ptrdiff_t>(stated_count_) - std::ssize(taken_);
    while (free_[left] < remaining && free_[right] < remaining && parent_[left] != parent_[right] &&
           (parent_[left] != left || parent_[right] != right)) {
      left = parent_[left];
      right = parent_[right];
    }
    const std::ptrdiff_t surplus = free_[left] - free_[right];
    if (surplus != 0) return std::min(free_[left], free_[right]) >= remaining ? -surplus : surplus;
    return std::ptrdiff_t{cluster_.switches()[right].level} - cluster_.switches()[left].level;
  }

  std::optional<SwitchId> next_leaf() const {
    std::optional<SwitchId> best;
    for (SwitchId id = 0; id < below_.size(); ++id) {
      if (free_[id] == 0 || !is_leaf(id) || (best && distance_[id] > distance_[*best])) continue;
      if (!best || compare(id, *best) >= (distance_[id] < distance_[*best] ? 0 : 1)) best = id;
    }
    return best;
  }

  const Cluster& cluster_;
  std::vector<std::vector<FreeNode>> below_;
  std::vector<std::ptrdiff_t> free_;
  std::vector<SwitchId> parent_;
  /// The sum of the hops to each switch in use.
  std::vector<std::uint64_t> distance_;
  std::vector<bool> is_taken_;
  std::vector<NodeId> taken_;
  std::size_t count_;
  std::size_t stated_count_;
};

std::vector<FreeNode> in_table_order(std::span<const FreeNode> free) {
  std::vector<FreeNode> sorted(free.begin(), free.end());
  std::ranges::sort(sorted, {}, &FreeNode::id);
  return sorted;
}

}  // namespace

std::vector<NodeId> best_fit(const Cluster& cluster, std::span<const FreeNode> free, std::size_t count,
                             SizedBy sized_by) {
  if (count == 0) return {};
  const std::vector<FreeNode> sorted = in_table_order(free);
  std::set<std::uint32_t> weights;
  for (const FreeNode& node : sorted) weights.insert(node.weight);

  // slurmctld offers one more weight class at a time.
  std::vector<FreeNode> offered;
  for (const std::uint32_t limit : weights) {
    offered = sorted;
    std::erase_if(offered, [&](const FreeNode& node) { return node.weight > limit; });
    if (offered.size() < count) continue;
    const std::vector<FreeNode> joined = below_top_switch(cluster, offered, count);
    if (joined.empty()) continue;
    return LeafFiller(cluster, joined, count, sized_by).fill(limit);
  }
  return {};
}

std::vector<NodeId> consecutive_fit(std::span<const FreeNode> free, std::size_t count) {
  if (free.size() < count) return {};
  struct Run {
    FreeNode first;
    std::size_t length = 0;
  };
  std::vector<Run> runs;
  for (const FreeNode& node : in_table_order(free)) {
    if (runs.empty() || runs.back().first.weight != node.weight ||
        runs.back().first.id + runs.back().length != node.id)
      runs.push_back({node});
    ++runs.back().length;
  }
  std::vector<NodeId> taken;
  while (taken.size() < count) {
    const std::size_t remaining = count - taken.size();
    const auto best = std::ranges::min_element(runs, {}, [&](const Run& run) {
      const bool fits = run.length >= remaining;
      return std::tuple(run.first.weight, !fits, fits ? run.length - remaining : remaining - run.length);
    });
    for (NodeId offset = 0; offset < std::min(best->length, remaining); ++offset)
      taken.push_back(best->first.id + offset);
    runs.erase(best);
  }
  std::ranges::sort(taken);
  return taken;
}

}  // namespace sadvise
