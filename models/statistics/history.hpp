#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "models/network/graph/network.hpp"
#include "models/statistics/attribution.hpp"
#include "models/statistics/run_log.hpp"
#include "models/statistics/workload.hpp"

namespace sadvise {

struct HistoryOptions {
  /// Without it there are no switches and no network effects, and a node's type comes from its name.
  std::shared_ptr<const Network> network;
  Resets resets;
  /// By a run's id: the share of its time that a profile shows it to have communicated.
  std::map<std::int64_t, Interval> mpi_shares;
};

/// The causes of a run's time. Each effect is the logarithm of a factor on that time.
struct Breakdown {
  /// The index of its epoch, over all cohorts. Nothing if it has no comparable runs, and then no effect is
  /// known.
  std::optional<std::uint32_t> epoch;
  float hardware_effect = 0;
  float network_effect = 0;
  /// The standard deviation of log time that is left among those runs.
  float noise = 0;
  Footprint footprint;
};

/// All that was learned from a log. It never changes, so any number of threads may query it while the next is
/// fitted.
class History {
 public:
  History() = default;

  /// Its runs are in order of start, and breakdowns() follows them.
  const RunLog& log() const { return log_; }
  const std::vector<Breakdown>& breakdowns() const { return breakdowns_; }

  /// Every node that ran a job, in the log's order; and every switch, by SwitchId.
  const std::vector<Health>& nodes() const { return health_.nodes; }
  const std::vector<Health>& switches() const { return health_.switches; }
  const Health* find_node(const std::string& name) const;

  /// Those with enough runs for statistics, or with a run that advice changed.
  const std::vector<Workload>& workloads() const { return workloads_; }
  const Workload* find_workload(const WorkloadKey& key) const;
  const WorkloadKey& key_of(const Workload& workload) const { return log_.workloads()[workload.index]; }

  /// Whether a change, named as in RunRecord::changes, made this workload slower.
  bool is_withdrawn(const WorkloadKey& key, const std::string& change) const;

  /// The median run time on those nodes, with its interval. Nothing without enough runs on their type. With
  /// no nodes, it is for a typical placement on healthy hardware; with no partition, for the one used last.
  std::optional<Interval> predict_seconds(const WorkloadKey& key, const std::vector<std::string>& nodes = {},
                                          const std::string& partition = {}) const;

 private:
  friend History fit_history(RunLog log, const HistoryOptions& options);

  void describe_workloads(const RunLocations& locations, CohortGrouping grouping,
                          const HistoryOptions& options);
  const RunForecast* forecast_for(const Workload& workload, const std::vector<std::string>& nodes,
                                  const std::string& partition) const;

  RunLog log_;
  std::shared_ptr<const Network> network_;
  std::vector<std::string> node_types_;
  std::vector<Breakdown> breakdowns_;
  Attribution health_;
  /// By ascending index.
  std::vector<Workload> workloads_;
};

/// Takes time and memory in proportion to the log.
History fit_history(RunLog log, const HistoryOptions& options = {});

/// Readies a cluster for placement: a node that is likely to be slow becomes suspect, at its Health::cost,
/// unless a probe has found worse. That includes nodes that are one of several possible causes of a fault,
/// although their Health says unknown.
void mark_slow_nodes(const History& history, Cluster& cluster);

}  // namespace sadvise
