#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "advisor/system/rate_limiter.hpp"
#include "models/core/snapshot.hpp"

namespace sadvise::jobs {

/// The nodes of jobs in which some ranks lacked the preload, as they do on a node without our package. The
/// other ranks wait for those in MPI_Init, and cannot tell which they are. So for a while, no job gets the
/// preload unasked on any of that job's nodes.
class IncompleteNodes {
 public:
  static constexpr std::chrono::hours kept_for{24};

  /// It takes effect with the first snapshot that shows the job's nodes. On a busy cluster, the latest one
  /// may still show it waiting.
  void add(std::uint32_t job);
  /// Also forgets the nodes whose time is over.
  void see(const Snapshot& snapshot, Clock::time_point now);
  void clear();

  /// The job that showed it, for each such node.
  std::map<std::string, std::uint32_t> jobs_by_node() const;
  std::optional<std::uint32_t> job_on_any_of(const std::vector<std::string>& nodes) const;

 private:
  struct Report {
    std::uint32_t job = 0;
    Clock::time_point expires_at;
  };

  mutable std::mutex mutex_;
  std::set<std::uint32_t> reported_jobs_;
  std::map<std::string, Report> by_node_;
};

}  // namespace sadvise::jobs
