#include "advisor/service/live/weights.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "models/core/error.hpp"

namespace sadvise::service {

std::optional<Reason> Weights::bystander(const std::string& token, Clock::time_point planned_on) const {
  if (!submissions_.is_another_unseen(token, planned_on)) return std::nullopt;
  return Reason{"other_submission", "another job was being submitted at the same time"};
}

std::optional<Reason> Weights::open_lease(const std::string& token, const std::vector<WeightChange>& changes,
                                          Clock::time_point planned_on, Clock::time_point now) {
  if (!set_) return Reason{"no_privileges", "sadvised was not started as root, so it cannot set weights"};
  // A submission that arrives after this check waits for the lock, and then closes the lease.
  const std::scoped_lock lock(mutex_);
  if (auto reason = bystander(token, planned_on)) return reason;
  if (!leases_.take(now)) return Reason{"lease_rate", "too many jobs were steered in the last seconds"};

  close_locked();
  lease_ = Lease{token, std::nullopt, now};
  for (const WeightChange& change : changes) written_.push_back({change});
  try {
    set_(WeightSet::lease, changes);
  } catch (const Error& error) {
    close_locked();
    return Reason{"lease_failed", error.what()};
  }
  return std::nullopt;
}

void Weights::close_locked() {
  if (!lease_) return;
  try {
    set_(WeightSet::lease, {});
  } catch (const Error& error) {
    // The lease stays open in our books, so that the next occasion tries again.
    spdlog::warn("cannot close the lease: {}", error.what());
    return;
  }
  lease_.reset();
  for (Written& each : written_) each.undone_at = each.undone_at.value_or(Clock::now());
}

void Weights::close_any_lease() {
  const std::scoped_lock lock(mutex_);
  close_locked();
}

void Weights::close_lease_of(const std::string& token) {
  const std::scoped_lock lock(mutex_);
  if (lease_ && lease_->token == token) close_locked();
}

void Weights::review_lease(const Snapshot& snapshot, const std::vector<Submissions::Match>& matches, Clock::time_point now) {
  const std::scoped_lock lock(mutex_);
  if (!lease_) return;
  const auto own = std::ranges::find(matches, lease_->token, &Submissions::Match::token);
  if (own != matches.end()) lease_->job = own->job->key.id;

  // Slurm's times are whole seconds.
  const UnixTime opened_at = snapshot.taken_at - std::chrono::ceil<std::chrono::seconds>(now - lease_->opened_at).count();
  const bool has_served = std::ranges::any_of(snapshot.jobs, [&](const SlurmJob& job) {
    return job.key.id == lease_->job ? !job.pending() : job.eligible && job.key.submitted_at >= opened_at;
  });
  if (has_served || now - lease_->opened_at >= lease_duration) close_locked();
}

void Weights::restore_site_weights(Snapshot& snapshot, Clock::time_point begun_at) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(written_, [&](const Written& each) { return each.undone_at && *each.undone_at < begun_at; });
  std::unordered_map<std::string_view, const WeightChange*> change_of;
  for (const Written& each : written_) change_of[each.change.node] = &each.change;
  for (SlurmNode& node : snapshot.nodes) {
    const auto found = change_of.find(node.name);
    if (found != change_of.end() && node.weight == found->second->weight) node.weight = found->second->site_weight;
  }
}

}  // namespace sadvise::service
