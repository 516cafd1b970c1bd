#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "models/core/records.hpp"
#include "models/core/snapshot.hpp"

namespace sadvise::jobs {

/// Compares each snapshot's jobs with those of the one before.
class JobWatch {
 public:
  /// `newest_id` is the last job that is known from before, or 0, and `watched_until` when Slurm was last
  /// read.
  JobWatch(std::uint32_t newest_id, UnixTime watched_until)
      : newest_id_(newest_id), watched_until_(watched_until) {}

  struct Change {
    JobRecord run;
    std::uint32_t user_id = 0;
    std::optional<Resumption> resumption;
  };

  struct News {
    /// Those that are new, in another state, or resumed.
    std::vector<Change> changed;
    /// A run has gone from Slurm, or may have, before its end was seen.
    bool may_have_missed_an_end = false;
    /// Ids that were given out during an outage, to jobs that Slurm has forgotten since.
    std::uint64_t unseen_jobs = 0;
  };
  News compare(const Snapshot& snapshot);

  /// Nothing if the last snapshot had the run with this id, submit time and restart count. REQUEUED if a
  /// later run has taken its place, and else UNKNOWN.
  std::optional<RunEnd> end_of(const JobRecord& run) const;

 private:
  struct Seen {
    UnixTime submitted_at = 0;
    std::uint32_t restarts = 0;
    std::string state;
    bool has_ended = false;
    std::optional<UnixTime> resumed_at;
    /// When the run before this one ended, if the job was requeued and that is known.
    std::optional<UnixTime> requeued_at;

    bool is_run(const Seen& other) const {
      return submitted_at == other.submitted_at && restarts == other.restarts;
    }
  };

  std::optional<UnixTime> time_of_requeue(const SlurmJob& job, UnixTime now) const;
  std::uint64_t count_unseen(const Snapshot& snapshot);

  /// By the id that sacct prints.
  std::unordered_map<std::string, Seen> seen_;
  bool is_first_ = true;
  std::uint32_t newest_id_;
  UnixTime watched_until_;
  /// There was an outage since that id. It takes a newer job to tell how many were missed.
  bool had_outage_ = false;
};

}  // namespace sadvise::jobs
