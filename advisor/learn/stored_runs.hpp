#pragma once

#include <functional>

#include "advisor/formats/topology/topology_builder.hpp"
#include "advisor/learn/history_limits.hpp"
#include "db/run_queries.hpp"
#include "models/network/graph/network.hpp"

namespace sadvise {

inline constexpr std::size_t max_history_nodes = max_cluster_nodes;

/// The runs that history learns from, a bounded number at a time.
class StoredRuns {
 public:
  /// Nodes get the names that they have in `network`, which may be null.
  StoredRuns(db::Database& database, const Network* network);

  /// The runs for one whole fit: the latest before `end`, earlier ones of rare workloads, and those of the
  /// jobs in `also`. A run is left out if it would take the log past `max_history_nodes`.
  RunLog load_latest(const HistoryLimits& limits, db::RunKey end = db::after_all_runs,
                     const std::vector<db::JobRow>& also = {}) const;

  struct Stretch {
    /// In order of start.
    std::vector<db::JobRow> rows;
    db::RunKey last;
    bool has_last_run = false;

    /// For load_latest.
    db::RunKey end() const { return {last.started_at, last.row + 1}; }
  };
  /// As many as the budget allows, of those that follow `last`.
  Stretch following(db::RunKey last, RunBudget budget) const;

  /// Passes over the jobs that are no runs of this cluster. Another thread reads ahead, so this must not be
  /// called within a read or a write.
  void load(const std::vector<db::JobRow>& rows, const std::function<void(RunRecord)>& take) const;

 private:
  db::Database& database_;
  const Network* network_;
  std::string cluster_;
  /// Some node of the network has one. Names without a domain on either side need not be looked up.
  bool has_domains_;
};

}  // namespace sadvise
