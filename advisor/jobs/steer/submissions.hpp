#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "advisor/system/rate_limiter.hpp"
#include "models/core/snapshot.hpp"

namespace sadvise::jobs {

/// A job that has not reached slurmctld this long after its question is taken to have been rejected.
inline constexpr std::chrono::seconds submission_travel_time{3};

/// A job can still be recognised for this long, since snapshots of a large cluster are further apart.
inline constexpr std::chrono::seconds submission_memory_time{60};

struct Submission {
  std::string token;
  std::uint32_t user_id = 0;
  std::string host;
  std::uint32_t session = 0;
  bool names_account = false;
};

/// Follows each submission from the plugin's question until its job shows in slurmctld. In between, the job
/// is on its way and in no snapshot, and a lease opened then would catch it.
///
/// slurmctld does not show a job's token, so a waiting job is recognised by its user, host and session. That
/// is a guess among jobs submitted together; the token corrects it when the job starts.
class Submissions {
 public:
  void arrive(Submission submission, Clock::time_point now);

  /// The plugin has its answer, so the job can reach Slurm from now on.
  void answer(const std::string& token);

  /// Its job is running, and said so itself.
  void confirm(const std::string& token, Clock::time_point now);

  struct Match {
    std::string token;
    const SlurmJob* job = nullptr;
  };
  /// Pairs the jobs that are new in this snapshot with answered submissions.
  std::vector<Match> match(const Snapshot& snapshot, Clock::time_point begun_at);

  /// Uses up a question that this job may have asked, and returns whether there was one. Unlike `match`, it
  /// does not compare hosts, since slurmctld may know a host by another name.
  bool claim_question(const SlurmJob& job, Clock::time_point now);

  /// Whether a job other than `token`'s may be missing from the snapshot that began at `begun_at`.
  bool is_another_unseen(const std::string& token, Clock::time_point begun_at) const;

  /// The account that Slurm last gave a job of this user that named none.
  std::optional<std::string> default_account(std::uint32_t user_id) const;

 private:
  struct Entry {
    Submission submission;
    Clock::time_point arrived_at;
    bool answered = false;
    bool matched = false;
    bool claimed = false;
    std::optional<Clock::time_point> seen_at;
  };

  Entry* find(const std::string& token);

  mutable std::mutex mutex_;
  /// Oldest first.
  std::deque<Entry> entries_;
  std::unordered_set<std::uint32_t> known_jobs_;
  std::unordered_map<std::uint32_t, std::string> default_accounts_;
};

}  // namespace sadvise::jobs
