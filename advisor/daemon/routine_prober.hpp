#pragma once

#include <map>

#include "advisor/daemon/failure_log.hpp"
#include "advisor/jobs/job_service.hpp"
#include "advisor/system/periodic.hpp"

namespace sadvise::daemon {

/// Runs `sadvise probe` on a few idle nodes at a time, the stalest first, as far as the site's budget goes.
class RoutineProber {
 public:
  RoutineProber(jobs::JobService& service, ModelStore& models, db::Database& database);

 private:
  void probe_next(const std::stop_token& stop);
  bool is_within_budget(const Config& config);

  jobs::JobService& service_;
  ModelStore& models_;
  db::Database& database_;
  /// So that a node on which the probe fails does not stay first in line.
  std::map<std::string, UnixTime> tried_at_;
  std::chrono::seconds rest_;
  FailureLog failures_;
  Periodic thread_;
};

}  // namespace sadvise::daemon
