#include "advisor/jobs/steer/submissions.hpp"

#include <algorithm>

namespace sadvise::jobs {
namespace {

constexpr std::size_t max_entries = 10'000;

std::string_view short_name(std::string_view host) { return host.substr(0, host.find('.')); }

bool could_be(const SlurmJob& job, const Submission& submission) {
  return job.user_id == submission.user_id && job.submit_session == submission.session &&
         short_name(job.submit_host) == short_name(submission.host);
}

}  // namespace

void Submissions::arrive(Submission submission, Clock::time_point now) {
  const std::scoped_lock lock(mutex_);
  while (!entries_.empty() &&
         (entries_.size() >= max_entries || now - entries_.front().arrived_at > submission_memory_time)) {
    entries_.pop_front();
  }
  entries_.push_back({std::move(submission), now});
}

Submissions::Entry* Submissions::find(const std::string& token) {
  const auto found = std::find_if(entries_.rbegin(), entries_.rend(),
                                  [&](const Entry& entry) { return entry.submission.token == token; });
  return found == entries_.rend() ? nullptr : &*found;
}

void Submissions::answer(const std::string& token) {
  const std::scoped_lock lock(mutex_);
  if (Entry* const entry = find(token)) entry->answered = true;
}

void Submissions::confirm(const std::string& token, Clock::time_point now) {
  const std::scoped_lock lock(mutex_);
  Entry* const entry = find(token);
  if (entry != nullptr && !entry->seen_at) entry->seen_at = now;
}

std::vector<Submissions::Match> Submissions::match(const Snapshot& snapshot, Clock::time_point begun_at) {
  const std::scoped_lock lock(mutex_);
  std::vector<const SlurmJob*> fresh;
  std::unordered_set<std::uint32_t> present;
  for (const SlurmJob& job : snapshot.jobs) {
    present.insert(job.key.id);
    const bool would_have_asked = job.node_count > 1 || job.tasks.value_or(1) > 1;
    if (would_have_asked && !known_jobs_.contains(job.key.id)) fresh.push_back(&job);
  }
  known_jobs_ = std::move(present);

  // Newest first on both sides, so that a submission that Slurm rejected stays unmatched.
  std::ranges::sort(fresh, std::greater{}, [](const SlurmJob* job) { return job->key.id; });
  std::vector<Match> matches;
  for (const SlurmJob* job : fresh) {
    const auto entry = std::find_if(entries_.rbegin(), entries_.rend(), [&](const Entry& each) {
      return each.answered && !each.matched && could_be(*job, each.submission);
    });
    if (entry == entries_.rend()) continue;
    entry->matched = true;
    entry->seen_at = std::min(begun_at, entry->seen_at.value_or(begun_at));
    if (!entry->submission.names_account) default_accounts_[job->user_id] = job->account;
    matches.push_back({entry->submission.token, job});
  }
  return matches;
}

bool Submissions::claim_question(const SlurmJob& job, Clock::time_point now) {
  const std::scoped_lock lock(mutex_);
  // The job takes its session's newest submission. An older one may belong to a job that Slurm rejected or
  // gave one node; no job should claim that one, and it expires.
  const auto entry = std::find_if(entries_.rbegin(), entries_.rend(), [&](const Entry& each) {
    return !each.claimed && each.submission.user_id == job.user_id &&
           each.submission.session == job.submit_session;
  });
  if (entry == entries_.rend() || now - entry->arrived_at > submission_memory_time) return false;
  entry->claimed = true;
  return true;
}

bool Submissions::is_another_unseen(const std::string& token, Clock::time_point begun_at) const {
  const std::scoped_lock lock(mutex_);
  return std::any_of(entries_.rbegin(), entries_.rend(), [&](const Entry& entry) {
    if (entry.submission.token == token) return false;
    return entry.seen_at ? *entry.seen_at > begun_at : begun_at - entry.arrived_at < submission_travel_time;
  });
}

std::optional<std::string> Submissions::default_account(std::uint32_t user_id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = default_accounts_.find(user_id);
  return found == default_accounts_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace sadvise::jobs
