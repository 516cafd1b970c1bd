#pragma once

#include <map>
#include <optional>
#include <vector>

#include "advisor/decide/nodes/prepared_network.hpp"
#include "models/schedules/link_loads.hpp"

namespace sadvise {

/// A network with the traffic of the jobs that run on it, kept up to date as they start and end. Lists of
/// nodes are ascending.
class ReplayNetwork {
 public:
  /// `network` must outlive it.
  explicit ReplayNetwork(const Network& network);

  const PreparedNetwork& prepared() const { return prepared_; }
  BackgroundLoad background() const { return background_; }

  /// Returns what `remove_job` takes.
  std::vector<LinkLoad> add_job(const std::vector<NodeId>& nodes);
  void remove_job(const std::vector<LinkLoad>& flows);

  /// The predicted time of the default traffic pattern, with one task on each node, beside the running jobs.
  Estimate predict(const std::vector<NodeId>& nodes) const;

  /// False if no search for nodes could find a clear gain over `baseline`, whose predicted time is `seconds`.
  /// That holds for most jobs, and costs nothing beside the search.
  bool may_gain(const std::vector<NodeId>& baseline, const Estimate& seconds);

  /// As the daemon's search beside the running jobs.
  NodeChoice search(NodeQuery query) const;

 private:
  /// No set of so many nodes is predicted to be faster.
  double least_seconds(std::size_t nodes);

  PreparedNetwork prepared_;
  std::vector<double> background_;
  /// The same nodes on one switch, each with the best figures that any has.
  Network ideal_;
  std::map<std::size_t, double> least_seconds_;
};

}  // namespace sadvise
