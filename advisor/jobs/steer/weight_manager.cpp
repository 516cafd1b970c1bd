#include "advisor/jobs/steer/weight_manager.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "advisor/decide/nodes/weights.hpp"
#include "models/core/error.hpp"
#include "models/core/plural.hpp"

namespace sadvise::jobs {

std::optional<Reason> WeightManager::risk_to_other_jobs(const std::string& token,
                                                        Clock::time_point planned_on) const {
  if (submissions_.is_another_unseen(token, planned_on)) return ReasonCode::other_submission;
  if (planned_on < no_lease_until_.load()) return ReasonCode::unasked_job;
  return std::nullopt;
}

void WeightManager::on_unasked_job(const SlurmJob& job, Clock::time_point now) {
  // Such jobs come in runs: from a script, a portal, or a host that is overloaded.
  constexpr std::chrono::seconds rest{60};
  if (!is_harmed_by_lease(job)) return;
  no_lease_until_ = now + rest;
  close_any_lease();
}

std::optional<Reason> WeightManager::open_lease(const std::string& token,
                                                const std::vector<WeightChange>& changes,
                                                Clock::time_point planned_on, Clock::time_point now) {
  if (!can_be_set_) return ReasonCode::no_privileges;
  // A submission that arrives after this check waits for the lock, and then closes the lease.
  const std::scoped_lock lock(mutex_);
  // Its own code, since the caller has by now drawn the job for the treated group.
  if (const auto reason = risk_to_other_jobs(token, planned_on))
    return Reason{ReasonCode::lease_blocked, reason->text};
  if (!changes_.take(now)) return ReasonCode::lease_rate;

  close_locked();
  lease_ = Lease{token, std::nullopt, now};
  try {
    write(WeightSet::lease, changes);
  } catch (const Error& error) {
    close_locked();
    return Reason{ReasonCode::lease_failed, error.what()};
  }
  return std::nullopt;
}

void WeightManager::write(WeightSet set, const std::vector<WeightChange>& changes) {
  // Entered first, since a call that fails may have made some of them.
  const auto older = std::ssize(written_);
  for (const WeightChange& change : changes) written_.push_back({set, change, Clock::time_point::max()});
  try {
    set_(set, changes);
  } catch (const ChildEnded&) {
    spdlog::error("sadvise-weights has ended; no weight is set until sadvised is restarted");
    can_be_set_ = false;
    lease_.reset();
    tier_.clear();
    tier_may_differ_ = false;
    written_.clear();
    throw;
  }
  const Clock::time_point now = Clock::now();
  for (auto each = written_.begin(); each != written_.end(); ++each) {
    if (each - written_.begin() >= older) {
      each->made_at = now;
    } else if (each->set == set && !each->undone_at) {
      each->undone_at = now;
    }
  }
}

void WeightManager::close_locked() {
  if (!lease_) return;
  try {
    write(WeightSet::lease, {});
  } catch (const Error& error) {
    // The lease still counts as open, so that the next call tries again.
    spdlog::warn("cannot close the lease: {}", error.what());
    return;
  }
  lease_.reset();
}

void WeightManager::close_any_lease() {
  const std::scoped_lock lock(mutex_);
  close_locked();
}

void WeightManager::close_lease_of(const std::string& token) {
  const std::scoped_lock lock(mutex_);
  if (lease_ && lease_->token == token) close_locked();
}

void WeightManager::review_lease(const Snapshot& snapshot, const std::vector<Submissions::Match>& matches,
                                 Clock::time_point now) {
  const std::scoped_lock lock(mutex_);
  if (!lease_) return;
  const auto own = std::ranges::find(matches, lease_->token, &Submissions::Match::token);
  if (own != matches.end()) lease_->job = own->job->key.id;

  // Slurm's times are whole seconds.
  const UnixTime opened_at =
      snapshot.taken_at - std::chrono::ceil<std::chrono::seconds>(now - lease_->opened_at).count();
  const bool has_served = std::ranges::any_of(snapshot.jobs, [&](const SlurmJob& job) {
    // Its own job has no more use for it once that runs, meets a limit, or has gone to a sibling cluster.
    return job.key.id == lease_->job ? !job.eligible : job.eligible && job.key.submitted_at >= opened_at;
  });
  if (has_served || now - lease_->opened_at >= lease_duration) close_locked();
}

void WeightManager::keep_tier(const std::vector<WeightChange>& wanted, Clock::time_point planned_on) {
  const std::scoped_lock lock(mutex_);
  if (!can_be_set_ || planned_on < tier_lifted_until_ || (wanted == tier_ && !tier_may_differ_)) return;
  // It waits for an open lease, which was planned on the weights as they are.
  if (lease_ || !changes_.take(Clock::now())) return;
  tier_may_differ_ = true;
  write(WeightSet::tier, wanted);
  tier_may_differ_ = false;
  tier_ = wanted;
  spdlog::info("the suspect tier now holds {}", quantity(tier_.size(), "node"));
}

void WeightManager::lift_tier(Clock::time_point now) {
  const std::scoped_lock lock(mutex_);
  tier_lifted_until_ = now + submission_travel_time;
  if (tier_.empty() && !tier_may_differ_) return;
  try {
    write(WeightSet::tier, {});
    tier_.clear();
  } catch (const Error& error) {
    spdlog::warn("cannot lift the suspect tier: {}", error.what());
    tier_may_differ_ = can_be_set_;
  }
}

std::vector<WeightChange> WeightManager::tier() const {
  const std::scoped_lock lock(mutex_);
  return tier_;
}

void WeightManager::restore_site_weights(Snapshot& snapshot, Clock::time_point begun_at) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(written_, [&](const Written& each) { return each.undone_at && *each.undone_at < begun_at; });
  if (written_.empty()) return;
  NodeWeights shown;
  for (const SlurmNode& node : snapshot.nodes) shown.emplace(node.name, node.weight);
  std::vector<WeightChange> changes(written_.size());
  std::ranges::transform(written_, changes.begin(), &Written::change);
  NodeWeights site;
  for (const WeightChange& change : changes_still_in_effect(changes, shown))
    site[change.node] = change.site_weight;

  for (SlurmNode& node : snapshot.nodes) {
    if (const auto found = site.find(node.name); found != site.end()) node.weight = found->second;
  }
  for (const Written& each : written_) {
    const bool should_show = each.set == WeightSet::tier && !each.undone_at && each.made_at < begun_at;
    if (should_show && !site.contains(each.change.node)) tier_may_differ_ = true;
  }
}

}  // namespace sadvise::jobs
