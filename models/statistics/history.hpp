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

class Forecaster;

/// What must outlive the runs that it was learned from.
struct KeptFindings {
  /// Those that have had a slow or a failing period.
  std::vector<Health> nodes;
  std::vector<Health> switches;
  std::vector<std::pair<WorkloadKey, Trial>> withdrawals;
  /// Some fit has had every run that started between these two times.
  UnixTime judged_from = 0;
  UnixTime judged_until = 0;
};

struct HistoryOptions {
  /// Without it there are no switches and no network effects.
  std::shared_ptr<const Network> network;
  Resets resets;
  /// By a run's id: the share of its time that a profile shows it to have communicated.
  std::map<std::int64_t, Interval> mpi_shares;
  /// By node name. Any other node has the network's type, or else one from its name.
  std::map<std::string, std::string> node_types;
  std::vector<MeasuredSensitivity> sensitivities;
  /// From an earlier fit. It counts only for a log that has left runs out.
  std::optional<KeptFindings> earlier;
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
  /// The workloads as the runs that started in [from, until) show them. What slow hardware did to each run is
  /// taken from the whole log, and so is sigma.
  std::vector<Workload> workloads_between(std::optional<UnixTime> from, std::optional<UnixTime> until) const;
  const WorkloadKey& key_of(const Workload& workload) const { return log_.workloads()[workload.index]; }

  /// Whether a change, named as in RunRecord::changes, made this workload slower.
  bool is_withdrawn(const WorkloadKey& key, const std::string& change) const;

  const std::vector<MeasuredSensitivity>& sensitivities() const { return sensitivities_; }

  /// The time of the next run on those nodes, with its interval. Nothing without like runs. With no nodes, it
  /// is for a typical placement on healthy hardware.
  std::optional<Interval> predict_seconds(const WorkloadKey& key, const std::vector<std::string>& nodes = {},
                                          const std::string& partition = {},
                                          std::optional<double> time_limit_seconds = {}) const;

  /// Tells, for each run in order, what the runs that had ended before its start predict for it. Nothing that
  /// was learned later has a part in that, not even which nodes were slow.
  void predict_past_runs(const ForecastListener& tell) const;
  /// The same for some runs of a long log. `wanted` is by run. It goes through far fewer runs, and so its
  /// intervals may differ a little.
  void predict_past_runs(const std::vector<bool>& wanted, const ForecastListener& tell) const;

  KeptFindings findings_to_keep() const;
  /// The log has left out runs that no earlier fit has had either.
  bool has_unjudged_runs() const { return log_.extent().first_start < judged_from_; }

 private:
  friend History fit_history(RunLog log, const HistoryOptions& options);
  friend class HistoryUpdate;
  friend struct StoredMembers;

  /// Fits the hardware, the breakdowns and the workloads. `is_new` is as for `attribute`.
  void judge_runs(RunLocations locations, const HistoryOptions& options,
                  const std::vector<bool>& is_new = {});
  void describe_workloads(const RunLocations& locations, CohortGrouping grouping, std::size_t priced_nodes);
  void keep_earlier_faults(const KeptFindings& earlier, const Resets& resets);
  /// Gives the workloads their trials, and the sigmas of profiles and experiments.
  void judge_advice(const HistoryOptions& options,
                    std::span<const std::pair<WorkloadKey, Trial>> withdrawals);
  /// `runs` is by run.
  void train_forecaster(const std::vector<bool>& runs);

  RunLog log_;
  std::shared_ptr<const Network> network_;
  std::vector<std::string> node_types_;
  std::vector<Breakdown> breakdowns_;
  Attribution health_;
  /// By ascending index.
  std::vector<Workload> workloads_;
  std::vector<MeasuredSensitivity> sensitivities_;
  /// It has learned from run times without the effects of hardware and hops.
  std::shared_ptr<Forecaster> forecaster_;
  /// As in KeptFindings.
  UnixTime judged_from_ = 0;
};

/// Takes time and memory in proportion to the log.
History fit_history(RunLog log, const HistoryOptions& options = {});

/// Takes in new runs at a cost that hardly grows with the log. `changed_ids` is ascending, and has the ids of
/// `runs` and of any that are no runs any more. The options must be those of the history's fit, but for the
/// profiles and experiments. Nothing if the new runs touch so many others that a whole fit is better.
///
/// Errors add up from one update to the next, so always begin with a whole fit.
std::optional<History> update_history(History history, std::vector<RunRecord> runs,
                                      std::span<const std::int64_t> changed_ids,
                                      const HistoryOptions& options);

/// Where the log's nodes are, and their types.
RunLocations locate_nodes(const RunLog& log, const HistoryOptions& options);

/// Readies a cluster for placement: a node that is likely to be slow or to fail jobs becomes suspect, at its
/// Health::cost, unless a probe has found worse. That includes nodes that are one of several possible causes
/// of a fault, although their Health says unknown.
void mark_slow_nodes(const History& history, Cluster& cluster);

}  // namespace sadvise
