#include "advisor/jobs/steer/weight_lease.hpp"

#include "advisor/decide/nodes/steering.hpp"
#include "advisor/mpi/libraries.hpp"

namespace sadvise::jobs {

namespace {

SteeringPolicy steering_policy(const SteeringRequest& job, const WeightManager& weights) {
  SteeringPolicy policy{
      .slurms_cluster = job.model.slurms_cluster.get(),
      .library = first_mpi_library(job.config.mpi),
      .snapshot_age = std::chrono::ceil<std::chrono::seconds>(Clock::now() - job.view.begun_at)};
  for (const WeightChange& change : weights.tier()) policy.demoted_nodes.insert(change.node);
  // A job in shadow mode is planned as if every partition in shadow were in apply. Its record then shows what
  // the site would get by switching them all.
  for (const SlurmPartition& partition : job.view.snapshot.partitions) {
    const Policy own = job.config.policy_for(partition.name);
    if (own.placement && own.mode >= job.mode) policy.changeable_partitions.insert(partition.name);
  }
  return policy;
}

/// Weight outranks topology, so the tier would keep a --switches job waiting, and cut a node range short.
/// A held job does not start now.
bool is_harmed_by_tier(const SlurmOptions& options) {
  if (options.contains("hold")) return false;
  const auto nodes = options.find("nodes");
  return options.contains("switches") ||
         (nodes != options.end() && nodes->second.find('-') != std::string::npos);
}

}  // namespace

void WeightLease::on_submission(const SlurmOptions& options) {
  weights_.close_any_lease();
  if (is_harmed_by_tier(options)) weights_.lift_tier(Clock::now());
}

NodeProposal WeightLease::propose(const SteeringRequest& job) {
  const Snapshot& snapshot = job.view.snapshot;
  // A lease could catch a waiting job that the daemon does not see.
  if (snapshot.jobs_hidden) return {ReasonCode::jobs_hidden};
  Steering steering = plan_steering(*job.model.network, snapshot, job.request, job.advise_options,
                                    steering_policy(job, weights_));
  if (steering.lease.empty()) return {steering.reason, steering.choice};
  if (const auto obstacle = weights_.risk_to_other_jobs(job.token, job.view.begun_at))
    return {*obstacle, steering.choice};
  return {steering.reason, steering.choice,
          [this, token = job.token, lease = std::move(steering.lease), planned_on = job.view.begun_at] {
            const Clock::time_point now = Clock::now();
            std::optional<Reason> refusal = weights_.open_lease(token, lease, planned_on, now);
            if (!refusal) watch_until_(now + lease_duration);
            return refusal;
          }};
}

void WeightLease::on_snapshot(Snapshot& snapshot, Clock::time_point begun_at, const NewJobs& jobs) {
  weights_.restore_site_weights(snapshot, begun_at);
  for (const SlurmJob* job : jobs.unasked) weights_.on_unasked_job(*job, Clock::now());
  weights_.review_lease(snapshot, jobs.matched, Clock::now());
}

}  // namespace sadvise::jobs
