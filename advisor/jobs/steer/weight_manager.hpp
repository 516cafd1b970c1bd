#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "advisor/jobs/steer/submissions.hpp"
#include "models/core/reason.hpp"
#include "models/core/weight_change.hpp"

namespace sadvise::jobs {

/// The privileged child is gone for good. Its own guard has put the weights back.
struct ChildEnded : Error {
  ChildEnded() : Error("sadvise-weights has ended", Fault::unavailable) {}
};

/// Has the privileged child replace the lease or the tier by these changes. A failure is an Error.
using SetWeights = std::function<void(WeightSet, const std::vector<WeightChange>&)>;

/// Tracks the weights that sadvise has changed: the lease and the suspect tier. It keeps other jobs from
/// meeting a lease: one is open at a time, any other submission closes it, and none opens while another job
/// is on its way to the controller.
class WeightManager {
 public:
  /// `set` is empty if the daemon has no privileged child.
  WeightManager(SetWeights set, const Submissions& submissions)
      : set_(std::move(set)), submissions_(submissions) {}

  bool can_be_set() const { return can_be_set_; }

  /// Why a lease planned on the snapshot begun at `planned_on` could catch another job.
  std::optional<Reason> risk_to_other_jobs(const std::string& token, Clock::time_point planned_on) const;

  /// A job has reached Slurm without a question, which is what closes a lease. If a lease would have harmed
  /// it, none opens for a while.
  void on_unasked_job(const SlurmJob& job, Clock::time_point now);

  /// Opens the lease, or says why not.
  std::optional<Reason> open_lease(const std::string& token, const std::vector<WeightChange>& changes,
                                   Clock::time_point planned_on, Clock::time_point now);

  /// Closes whatever lease is open. A submission must arrive in Submissions first, and call this before its
  /// answer.
  void close_any_lease();
  void close_lease_of(const std::string& token);

  /// Closes the lease if its job has started, if another job now waits, or if its time is up.
  void review_lease(const Snapshot& snapshot, const std::vector<Submissions::Match>& matches,
                    Clock::time_point now);

  /// Makes this the standing tier, unless it is already. One planned on a snapshot that may lack the job for
  /// which the tier was lifted is not set. A failure is an Error.
  void keep_tier(const std::vector<WeightChange>& wanted, Clock::time_point planned_on);

  /// Lifts the tier for a job that is about to be submitted, and that it would harm.
  void lift_tier(Clock::time_point now);

  std::vector<WeightChange> tier() const;

  /// Takes our changes out of a snapshot that began at `begun_at`, which leaves the site's weights.
  void restore_site_weights(Snapshot& snapshot, Clock::time_point begun_at);

 private:
  struct Lease {
    std::string token;
    std::optional<std::uint32_t> job;
    Clock::time_point opened_at;
  };

  /// A change that a snapshot may show.
  struct Written {
    WeightSet set;
    WeightChange change;
    Clock::time_point made_at;
    std::optional<Clock::time_point> undone_at;
  };

  /// Has the child make the changes, and remembers them.
  void write(WeightSet set, const std::vector<WeightChange>& changes);
  void close_locked();

  SetWeights set_;
  std::atomic<bool> can_be_set_ = static_cast<bool>(set_);
  const Submissions& submissions_;
  std::atomic<Clock::time_point> no_lease_until_{Clock::time_point::min()};
  /// Held during a call of `set_`, which must therefore have a bound.
  mutable std::mutex mutex_;
  std::optional<Lease> lease_;
  std::vector<WeightChange> tier_;
  /// The controller may differ from tier_: a reconfigure has wiped it, or setting it failed halfway.
  bool tier_may_differ_ = false;
  Clock::time_point tier_lifted_until_;
  std::vector<Written> written_;
  /// Each lease or change of the tier takes slurmctld's write locks twice.
  RateLimiter changes_{20, std::chrono::seconds(1)};
};

}  // namespace sadvise::jobs
