#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "advisor/jobs/steer/submissions.hpp"

namespace sadvise::jobs {

/// Compares the jobs that Slurm shows with the questions that have reached the daemon. It counts only jobs
/// that the plugin is sure to ask about: those on several nodes, and an array once.
class UnaskedJobs {
 public:
  struct Counts {
    std::uint64_t jobs = 0;
    std::uint64_t unasked = 0;
  };

  struct Lately {
    Counts counts;
    /// The host that submitted most of the unasked ones.
    std::string worst_host;
  };

  /// Returns the jobs that are new in this snapshot and did not ask. `plugin_asks` is false while the mode is
  /// off everywhere.
  std::vector<const SlurmJob*> review(const Snapshot& snapshot, Submissions& submissions, bool plugin_asks,
                                      Clock::time_point now);

  /// Since the daemon's start.
  Counts total() const;

  /// Of the last 200 jobs, those from the last day.
  Lately lately(Clock::time_point now) const;

 private:
  struct Seen {
    Clock::time_point at;
    std::optional<std::string> unasked_from;
  };

  mutable std::mutex mutex_;
  std::unordered_set<std::uint32_t> known_jobs_;
  std::optional<Clock::time_point> reviewed_at_;
  Counts total_;
  /// Oldest first.
  std::deque<Seen> last_jobs_;
};

}  // namespace sadvise::jobs
