#pragma once

#include <slurm/slurm.h>

#include "advisor/system/rate_limiter.hpp"
#include "models/core/snapshot.hpp"

namespace sadvise::slurm {

/// Whether this process runs as root or SlurmUser.
bool is_slurms_own_account(const slurm_conf_t& configuration);

/// What slurmdbd's records say. They have no time stamp, so they are read at intervals.
/// What cannot be read gets the answer under which sadvise changes least.
class Accounting {
 public:
  /// For a new configuration.
  void forget() { level_due_at_ = limits_due_at_ = {}; }

  void refresh(const slurm_conf_t& configuration);

  /// A job that waits on a limit on nodes shows that there is one, sooner than the next reading would.
  void see(const job_info_msg_t& jobs);

  /// Whether PrivateData hides nothing from this account.
  bool sees_everything() const { return sees_everything_; }

  NodeLimits node_limits() const { return node_limits_; }

 private:
  void refresh_level(const slurm_conf_t& configuration);
  void refresh_limits(const slurm_conf_t& configuration);

  int unanswered_questions_ = 0;
  Clock::time_point level_due_at_;
  Clock::time_point limits_due_at_;
  bool sees_everything_ = false;
  NodeLimits node_limits_ = NodeLimits::unknown;
};

}  // namespace sadvise::slurm
