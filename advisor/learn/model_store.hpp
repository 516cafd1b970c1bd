#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>

#include "advisor/decide/algorithms/calibration.hpp"
#include "advisor/formats/config/config.hpp"
#include "advisor/learn/history_limits.hpp"
#include "db/network_queries.hpp"
#include "db/run_queries.hpp"
#include "models/statistics/hardware_fault.hpp"
#include "models/statistics/reports.hpp"

namespace sadvise {

class HistoryFitter;
class Profiles;

/// What has been fitted to past jobs.
struct HistoryModel {
  History history;
  HistoryOptions options;
  /// Those that it has taken in since its whole fit.
  std::size_t added_jobs = 0;
  /// They point into `history`.
  std::vector<Regression> withdrawn;
  /// Null until the first fit.
  std::shared_ptr<const Profiles> profiles;
  /// From the differences between the nodes of single runs.
  std::vector<Finding> straggler_findings;
};

/// Everything that advice rests on, as derived from the database at one moment. It never changes.
struct Model {
  /// Absent until there is a topology. An imported one wins over Slurm's own. The nodes that history finds
  /// slow are marked in it as suspect, also where each is only one of several possible causes.
  std::shared_ptr<const Network> network;
  /// The same, by measurements alone.
  std::shared_ptr<const Network> measured;
  /// Equal for networks that differ only in their measurements.
  std::string network_digest;
  /// What Slurm chooses nodes by, where an imported topology stands in its place.
  std::shared_ptr<const Cluster> slurms_cluster;
  db::TopologyOrigin origin = db::TopologyOrigin::slurm;
  /// The faults that measurements show or have shown, the past ones first.
  std::vector<Finding> network_findings;
  /// Parts that have read slow, and are no faults unless another measurement agrees.
  std::vector<Finding> unconfirmed_findings;
  /// The nodes that benchmarks of whole groups single out.
  std::vector<Finding> group_findings;
  Calibration calibration;
  std::shared_ptr<const HistoryModel> history_model = std::make_shared<const HistoryModel>();
  /// From every kind of evidence. Those that last come first.
  std::vector<HardwareFault> faults;

  /// Without a topology it is an Error that says how to get one.
  const Network& require_network() const;
  const History& history() const { return history_model->history; }
};

/// A Model without history, from the topologies and measurements in the database.
Model fit_network(const Config& config, db::Database& database);

/// Keeps the present Model. While the next is fitted, readers go on with the last.
class ModelStore {
 public:
  ModelStore(Config config, db::Database& database, const HistoryLimits& limits = {});
  ~ModelStore();

  /// Fits on first use.
  std::shared_ptr<const Model> model();

  /// As model, but where only the network is fitted so far, it waits for the history.
  std::shared_ptr<const Model> learned_model();

  /// As learned_model, but it first has the old runs judged that the history has left out, so that no past
  /// fault is missing. That takes long once, after a large import.
  std::shared_ptr<const Model> judged_model();

  /// As learned_model, unless its history has left out runs of a period that is over. It then fits one that
  /// ends with the period, for this caller alone.
  std::shared_ptr<const Model> model_of(const Selection& period);
  /// The same for some jobs, and the runs around them.
  std::shared_ptr<const Model> model_of(const std::vector<JobRecord>& jobs);

  /// Fits the network after its data has changed, and keeps the fitted history, so it never waits for a long
  /// history. Does nothing if no model was ever asked for.
  void refit();

  /// As refit, under other settings. If they do not fit the network, it is an Error and the old ones stay.
  void reconfigure(const Config& config);

  /// Gives a first model without history, for a daemon that must answer before that is fitted.
  void start_without_history();

  /// Brings the history up to date with the database.
  void relearn();

  /// Does one whole fit of a long history if one is due, while relearn goes on beside it. Returns whether
  /// that gave a new model.
  bool review_history();

  const HistoryLimits& limits() const { return limits_; }

  /// Notes that what the history rests on has changed, for a caller who must not wait for a fit.
  void outdate_history() { is_history_outdated_ = true; }
  /// Whether that has happened since the last call.
  bool take_outdating() { return is_history_outdated_.exchange(false); }

 private:
  /// The caller holds `learning_`.
  void learn();
  /// The caller holds `fitting_`.
  void publish(Model model);
  std::shared_ptr<const Model> present();

  /// Guarded by `fitting_`.
  Config config_;
  db::Database& database_;
  const HistoryLimits limits_;
  const std::unique_ptr<HistoryFitter> history_fitter_;
  /// Taken in this order. The first two are held for long, and the last only for a moment.
  std::mutex reviewing_;
  std::mutex learning_;
  std::mutex fitting_;
  std::mutex swapping_;
  std::atomic<bool> has_learned_ = false;
  std::atomic<bool> is_history_outdated_ = false;
  std::shared_ptr<const Model> model_;
};

}  // namespace sadvise
