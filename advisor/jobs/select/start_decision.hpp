#pragma once

#include "advisor/decide/nodes/node_catalog.hpp"
#include "advisor/jobs/cluster_monitor.hpp"
#include "advisor/jobs/context.hpp"
#include "advisor/jobs/select/selector_state.hpp"
#include "advisor/system/timed_worker.hpp"

namespace sadvise::jobs {

/// What all questions need of one snapshot and one model, worked out before any comes.
struct PreparedCluster {
  /// The model must have a network.
  PreparedCluster(std::shared_ptr<const ClusterView> its_view, std::shared_ptr<const Model> its_model);

  std::shared_ptr<const ClusterView> view;
  std::shared_ptr<const Model> model;
  NodeCatalog catalog;
  std::vector<double> background;
};

struct SearchResult {
  NodeChoice choice;
  /// Why the job should leave faster nodes to others.
  std::optional<Reason> insensitivity;
};

/// When to stop waiting for the search. The rest of the time is for the selector's own work, and for the
/// messages' way.
inline Clock::time_point search_deadline(const Config& config, Clock::time_point arrived_at) {
  return arrived_at + Clock::duration(config.select_deadline) * 2 / 5;
}

/// Answers the selector by `deadline`, and never calls slurmctld, which is waiting with its locks held.
/// `cluster` is null if there is no usable snapshot or topology. `context.caller` is the job's owner.
wire::Answer decide_start(const wire::Question& question,
                          const std::shared_ptr<const PreparedCluster>& cluster, const Context& context,
                          TimedWorker<SearchResult>& searcher, Clock::time_point deadline);

}  // namespace sadvise::jobs
