#include "models/network/groups/group_runs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "models/network/fit/lmo.hpp"

namespace sadvise {
namespace {

/// A run within this factor of the usual one clears its nodes.
constexpr double sound_group_slowdown = 1.1;
/// Of two runs, the faster may be slow too.
constexpr std::size_t min_runs_to_clear = 3;
/// A sound run clears a node of what was measured up to this much later, as by one script.
constexpr UnixTime clearing_seconds = 86400;

struct PlacedRun {
  std::size_t index = 0;
  UnixTime taken_at = 0;
  /// Sorted.
  std::vector<NodeId> nodes;
  std::size_t leaves = 0;
  double slowdown = 1;
};

using RunsOfNode = std::vector<const PlacedRun*>;

/// The time of the latest sound run of each part. A run on one node does not use the network, and clears
/// nothing.
class SoundParts {
 public:
  explicit SoundParts(const Cluster& cluster) : cluster_(cluster) {}

  void add(const PlacedRun& run) {
    if (run.nodes.size() < 2) return;
    for (const NodeId node : run.nodes) {
      nodes_[node] = std::max(nodes_[node], run.taken_at);
      if (run.leaves > 1)
        uplinks_[cluster_.leaf_of(node)] = std::max(uplinks_[cluster_.leaf_of(node)], run.taken_at);
    }
  }

  bool clears(NodeId node, const PlacedRun& slow) const {
    return slow.nodes.size() > 1 && is_recent(nodes_, node, slow);
  }
  bool clears_uplink_of(NodeId node, const PlacedRun& slow) const {
    return slow.leaves == 1 || is_recent(uplinks_, cluster_.leaf_of(node), slow);
  }

  std::vector<NodeId> uncleared_in(const PlacedRun& slow) const {
    std::vector<NodeId> nodes = slow.nodes;
    std::erase_if(nodes, [&](NodeId node) { return clears(node, slow); });
    return nodes;
  }

 private:
  static bool is_recent(const std::map<std::uint32_t, UnixTime>& times, std::uint32_t part,
                        const PlacedRun& slow) {
    return times.contains(part) && times.at(part) >= slow.taken_at - clearing_seconds;
  }

  const Cluster& cluster_;
  std::map<NodeId, UnixTime> nodes_;
  std::map<SwitchId, UnixTime> uplinks_;
};

std::vector<std::vector<PlacedRun>> like_runs_among(std::span<const GroupRun> runs, const Cluster& cluster) {
  std::map<std::tuple<std::string, std::size_t, std::size_t>, std::vector<PlacedRun>> by_kind;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    PlacedRun placed{index, runs[index].taken_at};
    std::set<SwitchId> leaves;
    for (const std::string& name : runs[index].nodes) {
      const auto node = cluster.find_node(name);
      if (!node) break;
      placed.nodes.push_back(*node);
      leaves.insert(cluster.leaf_of(*node));
    }
    if (placed.nodes.size() < runs[index].nodes.size()) continue;
    std::ranges::sort(placed.nodes);
    placed.leaves = leaves.size();
    by_kind[{runs[index].test, placed.nodes.size(), placed.leaves}].push_back(placed);
  }
  std::vector<std::vector<PlacedRun>> kinds;
  for (auto& [kind, like] : by_kind) {
    // The upper quartile, since one slow node slows every group that it is in.
    std::ranges::sort(like, std::greater{}, [&](const PlacedRun& run) { return runs[run.index].mb_s; });
    const double usual_mb_s = runs[like[like.size() / 4].index].mb_s;
    for (PlacedRun& run : like) run.slowdown = usual_mb_s / runs[run.index].mb_s;
    if (like.size() > 1) kinds.push_back(std::move(like));
  }
  return kinds;
}

bool share_one_node(const PlacedRun* one, const PlacedRun* other) {
  return std::ranges::count_if(
             one->nodes, [&](NodeId node) { return std::ranges::binary_search(other->nodes, node); }) == 1;
}

bool is_singled_out(NodeId node, const RunsOfNode& slow, const SoundParts& sound) {
  if (std::ranges::none_of(slow, [&](const PlacedRun* run) { return sound.clears_uplink_of(node, *run); }))
    return false;
  // Runs that have nothing else in common, the smallest first.
  RunsOfNode by_size = slow;
  std::ranges::stable_sort(by_size, {}, [&](const PlacedRun* run) {
    return std::pair(sound.uncleared_in(*run).size(), run->nodes.size());
  });
  RunsOfNode apart;
  for (const PlacedRun* const run : by_size) {
    if (std::ranges::all_of(apart, [&](const PlacedRun* other) { return share_one_node(run, other); }))
      apart.push_back(run);
    if (apart.size() >= (sound.uncleared_in(*apart.front()).size() == 1 ? 2 : 3)) return true;
  }
  return false;
}

Finding finding_of(const std::string& node, const RunsOfNode& slow) {
  const double least = std::ranges::min(slow, {}, &PlacedRun::slowdown)->slowdown;
  return {.name = node,
          .slowdown = least,
          .since = std::ranges::min(slow, {}, &PlacedRun::taken_at)->taken_at,
          .evidence = fmt::format("{} groups with it took at least {:.2f} times as long in nccl-tests as "
                                  "like groups, and have no other node in common",
                                  slow.size(), least)};
}

}  // namespace

GroupJudgement judge_groups(std::span<const GroupRun> runs, const Cluster& cluster) {
  GroupJudgement judgement{std::vector<bool>(runs.size())};
  const std::vector<std::vector<PlacedRun>> kinds = like_runs_among(runs, cluster);
  SoundParts sound(cluster);
  RunsOfNode slow;
  for (const std::vector<PlacedRun>& like : kinds) {
    for (const PlacedRun& run : like) {
      judgement.is_compared[run.index] = true;
      if (run.slowdown >= suspect_slowdown) slow.push_back(&run);
      if (run.slowdown <= sound_group_slowdown && like.size() >= min_runs_to_clear) sound.add(run);
    }
  }
  std::map<NodeId, RunsOfNode> by_node;
  for (const PlacedRun* const run : slow) {
    const std::vector<NodeId> uncleared = sound.uncleared_in(*run);
    judgement.slow.push_back({run->index, run->slowdown, cluster.names_of(uncleared)});
    for (const NodeId node : uncleared) by_node[node].push_back(run);
  }
  std::ranges::stable_sort(judgement.slow, std::greater{}, &SlowGroup::slowdown);

  // A node that has only been in groups with slow nodes looks as they do. So those in the most slow runs come
  // first, and a run that one of them explains counts against no other.
  std::vector<std::pair<NodeId, RunsOfNode>> candidates(by_node.begin(), by_node.end());
  std::ranges::stable_sort(candidates, std::greater{}, [](const auto& each) { return each.second.size(); });
  std::set<const PlacedRun*> explained;
  for (auto& [node, own] : candidates) {
    std::erase_if(own, [&](const PlacedRun* run) { return explained.contains(run); });
    if (!is_singled_out(node, own, sound)) continue;
    judgement.findings.push_back(finding_of(cluster.nodes()[node].name, own));
    explained.insert(own.begin(), own.end());
  }
  return judgement;
}

}  // namespace sadvise
