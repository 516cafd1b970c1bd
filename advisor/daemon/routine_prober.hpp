#pragma once

#include <map>

#include "advisor/daemon/failure_log.hpp"
#include "advisor/jobs/job_service.hpp"
#include "advisor/system/periodic.hpp"

namespace sadvise::daemon {

/// Runs `sadvise probe` on a few idle nodes at a time, as far as the site's budget goes. What has read slow
/// once comes first, and then the stalest.
class RoutineProber {
 public:
  RoutineProber(jobs::JobService& service, ModelStore& models, db::Database& database);

 private:
  void probe_next(const std::stop_token& stop);
  bool is_within_budget(const Config& config);

  /// A part that has read slow and is due for another try, and the nodes for that.
  struct Confirmation {
    std::string name;
    std::vector<std::string> nodes;
  };
  std::optional<Confirmation> next_confirmation(const Model& model, const std::vector<std::string>& idle,
                                                std::size_t max_nodes);

  struct Retry {
    UnixTime not_before = 0;
    /// It doubles, so that a part that never reads clearly does not use up the budget.
    UnixTime wait_seconds = 60;
  };

  jobs::JobService& service_;
  ModelStore& models_;
  db::Database& database_;
  /// So that a node on which the probe fails does not stay first in line.
  std::map<std::string, UnixTime> tried_at_;
  /// By the name of an unconfirmed part.
  std::map<std::string, Retry> retries_;
  std::chrono::seconds rest_;
  FailureLog failures_;
  Periodic thread_;
};

}  // namespace sadvise::daemon
