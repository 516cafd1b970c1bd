#pragma once

#include "advisor/jobs/steer/node_steering.hpp"
#include "advisor/jobs/steer/weight_manager.hpp"

namespace sadvise::jobs {

/// Steers a job that can start at once by a lease: its chosen nodes are one lighter for a few seconds, and
/// Slurm prefers light nodes.
class WeightLease final : public NodeSteering {
 public:
  /// `watch_until` has Slurm read more often, so that a lease closes soon after its job has started.
  WeightLease(WeightManager& weights, std::function<void(Clock::time_point)> watch_until)
      : weights_(weights), watch_until_(std::move(watch_until)) {}

  bool is_available() const override { return weights_.can_be_set(); }
  void on_submission(const SlurmOptions& options) override;
  NodeProposal propose(const SteeringRequest& job) override;
  void on_start(const std::string& token) override { weights_.close_lease_of(token); }
  void on_snapshot(Snapshot& snapshot, Clock::time_point begun_at, const NewJobs& jobs) override;
  void cancel() override { weights_.close_any_lease(); }

 private:
  WeightManager& weights_;
  std::function<void(Clock::time_point)> watch_until_;
};

}  // namespace sadvise::jobs
