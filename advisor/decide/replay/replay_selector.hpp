#pragma once

#include <optional>
#include <vector>

#include "advisor/decide/nodes/start_choice.hpp"
#include "advisor/decide/replay/replay_network.hpp"

namespace sadvise {

/// The selector's part in a start, with the daemon's own planner, and best fit in the place of slurmctld.
class ReplaySelector {
 public:
  /// `network` must outlive it. Nodes of one type are taken to be alike.
  explicit ReplaySelector(const ReplayNetwork& network);

  /// Whether a job of one node would feel that this one is slow.
  bool computes_slowly(NodeId node) const { return for_one_node_[node].is_slow; }

  /// The nodes that the job gets in the place of `baseline`, or nothing if it stays. `offer` holds idle
  /// nodes, the baseline among them. All lists are ascending.
  std::optional<std::vector<NodeId>> move(const std::vector<NodeId>& offer,
                                          const std::vector<NodeId>& baseline) const;

 private:
  const ReplayNetwork& network_;
  /// By NodeId: the node when it is idle, as the planner sees it for a job of that size.
  std::vector<OfferedNode> for_one_node_;
  std::vector<OfferedNode> for_several_nodes_;
};

}  // namespace sadvise
