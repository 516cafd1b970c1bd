#pragma once

#include <atomic>
#include <mutex>

#include "advisor/jobs/select/start_decision.hpp"

namespace sadvise::jobs {

/// The daemon's side of the selector, without the socket.
class SelectorService {
 public:
  SelectorService(JobService& service, ModelStore& models) : service_(service), models_(models) {}

  /// Only root and SlurmUser may speak for slurmctld.
  bool is_slurmctld(std::uint32_t user_id) const { return user_id == 0 || user_id == slurm_user_id_; }

  /// The reply to a message, or an empty one if it makes no sense. For one thread. It waits for no disk.
  std::string answer(std::string_view message, Clock::time_point arrived_at);

  /// Takes up the newest snapshot and model. For one thread, a few times a second.
  void prepare();

  /// Writes the starts that the selector has reported to the spool. For one thread, as often.
  void record_starts();

 private:
  std::shared_ptr<const PreparedCluster> prepared() const;
  wire::Settings take_report(wire::Report report, Clock::time_point now);
  void record(const wire::Start& start);

  JobService& service_;
  ModelStore& models_;
  std::atomic<std::uint32_t> slurm_user_id_ = 0;
  mutable std::mutex mutex_;
  std::shared_ptr<const PreparedCluster> prepared_;
  std::vector<wire::Start> unrecorded_;
  TimedWorker<SearchResult> searcher_;
};

}  // namespace sadvise::jobs
