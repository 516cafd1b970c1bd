#include "advisor/jobs/steer/unasked_jobs.hpp"

#include <map>

#include "models/core/records.hpp"

namespace sadvise::jobs {

std::vector<const SlurmJob*> UnaskedJobs::review(const Snapshot& snapshot, Submissions& submissions,
                                                 bool plugin_asks, Clock::time_point now) {
  constexpr std::size_t remembered_jobs = 200;
  const std::scoped_lock lock(mutex_);
  // The jobs of the first snapshot may have asked an earlier daemon, and after an outage of slurmctld their
  // questions are forgotten.
  const bool can_tell =
      plugin_asks && reviewed_at_ && now - *reviewed_at_ < submission_memory_time - submission_travel_time;
  std::vector<const SlurmJob*> unasked;
  std::unordered_set<std::uint32_t> present;
  for (const SlurmJob& job : snapshot.jobs) {
    present.insert(job.key.id);
    if (!can_tell || known_jobs_.contains(job.key.id) || job.node_count < 2 || job.is_later_array_task)
      continue;
    const bool has_asked = submissions.claim_question(job, now);
    // The probe is also started from hosts without the plugin.
    if (job.name == probe_job_name) continue;
    // It has asked the daemon of its own cluster, so no plugin is missing here.
    if (job.is_from_a_sibling) {
      unasked.push_back(&job);
      continue;
    }
    ++total_.jobs;
    if (!has_asked) {
      unasked.push_back(&job);
      ++total_.unasked;
    }
    last_jobs_.push_back({now, has_asked ? std::nullopt : std::optional(job.submit_host)});
    if (last_jobs_.size() > remembered_jobs) last_jobs_.pop_front();
  }
  known_jobs_ = std::move(present);
  reviewed_at_ = now;
  return unasked;
}

UnaskedJobs::Counts UnaskedJobs::total() const {
  const std::scoped_lock lock(mutex_);
  return total_;
}

UnaskedJobs::Lately UnaskedJobs::lately(Clock::time_point now) const {
  const std::scoped_lock lock(mutex_);
  Lately lately;
  std::map<std::string, std::uint64_t> by_host;
  std::uint64_t most = 0;
  for (const auto& [at, unasked_from] : last_jobs_) {
    if (now - at > std::chrono::hours(24)) continue;
    ++lately.counts.jobs;
    if (!unasked_from) continue;
    ++lately.counts.unasked;
    if (const std::uint64_t count = ++by_host[*unasked_from]; count > most) {
      most = count;
      lately.worst_host = *unasked_from;
    }
  }
  return lately;
}

}  // namespace sadvise::jobs
