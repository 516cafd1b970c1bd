#pragma once

#include <optional>
#include <vector>

#include "advisor/decide/nodes/node_catalog.hpp"

namespace sadvise {

/// The selector's part in a start, with the daemon's own planner, and best fit in the place of slurmctld.
class ReplaySelector {
 public:
  /// `network` must outlive it. `snapshot` has all of its nodes.
  ReplaySelector(const Network& network, const Snapshot& snapshot);

  /// The nodes that the job gets in the place of `baseline`, or nothing if it stays. `offer` holds idle
  /// nodes, the baseline among them. All lists are ascending.
  std::optional<std::vector<NodeId>> move(const std::vector<NodeId>& offer,
                                          const std::vector<NodeId>& baseline,
                                          const std::vector<SlurmJob>& running) const;

 private:
  const Network& network_;
  NodeCatalog catalog_;
};

}  // namespace sadvise
