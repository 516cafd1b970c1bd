#include "advisor/decide/replay/replay_nodes.hpp"

#include <algorithm>

namespace sadvise {

ReplayNodes::ReplayNodes(const ReplayInput& input, const BestFit& best_fit, bool suspect_tier)
    : input_(input),
      best_fit_(best_fit),
      partitions_(input.partitions, {std::vector<bool>(input.partitions_of_node.size())}) {
  for (NodeId id = 0; id < input.partitions_of_node.size(); ++id) {
    is_demoted_.push_back(suspect_tier && input.network.cluster.nodes()[id].verdict == Verdict::suspect);
    for (const std::uint32_t partition : input.partitions_of_node[id]) {
      partitions_[partition].has_node[id] = true;
      partitions_[partition].idle.push_back(id);
    }
  }
}

std::size_t ReplayNodes::count_in(const std::vector<NodeId>& nodes, std::uint32_t partition) const {
  return std::ranges::count_if(nodes, [&](NodeId id) { return is_in(id, partition); });
}

const std::vector<NodeId>& ReplayNodes::slurm_choice(const ReplayJob& job) {
  const auto [choice, is_new] = choices_.try_emplace({job.partition, job.nodes});
  if (is_new) {
    std::vector<FreeNode> free(idle_count(job.partition));
    std::ranges::transform(idle_in(job.partition), free.begin(), [&](NodeId id) {
      return FreeNode{id, is_demoted(id) ? 2U : 1U};
    });
    choice->second = best_fit_.choose(free, job.nodes);
  }
  return choice->second;
}

void ReplayNodes::take(const std::vector<NodeId>& nodes) {
  for (const NodeId id : nodes) {
    for (const std::uint32_t partition : input_.partitions_of_node[id]) {
      std::vector<NodeId>& idle = partitions_[partition].idle;
      idle.erase(std::ranges::lower_bound(idle, id));
    }
  }
  choices_.clear();
}

void ReplayNodes::release(const std::vector<NodeId>& nodes) {
  for (const NodeId id : nodes) {
    for (const std::uint32_t partition : input_.partitions_of_node[id]) {
      std::vector<NodeId>& idle = partitions_[partition].idle;
      idle.insert(std::ranges::lower_bound(idle, id), id);
    }
  }
  choices_.clear();
}

}  // namespace sadvise
