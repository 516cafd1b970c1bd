#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "advisor/decide/nodes/node_choice.hpp"
#include "advisor/formats/config/slurm_options.hpp"
#include "advisor/jobs/cluster_monitor.hpp"
#include "advisor/jobs/steer/submissions.hpp"
#include "advisor/learn/model_store.hpp"

namespace sadvise::jobs {

/// A job that the site and the user allow to be steered.
struct SteeringRequest {
  /// Names its submission.
  const std::string& token;
  const Request& request;
  const AdviseOptions& advise_options;
  /// Of its partition: `shadow` or `apply`.
  Mode mode;
  const Config& config;
  /// It has a network.
  const Model& model;
  const ClusterView& view;
};

struct NodeProposal {
  Reason reason;
  /// Absent if the job was ruled out before any search.
  std::optional<NodeChoice> choice;
  /// Steers the job to the chosen nodes, or says why that failed. Empty if the job is left to Slurm.
  std::function<std::optional<Reason>()> apply;
};

/// The jobs that are new in a snapshot.
struct NewJobs {
  std::vector<Submissions::Match> matched;
  /// They reached Slurm without a question.
  std::vector<const SlurmJob*> unasked;
};

/// A way to make Slurm give a job the nodes that were chosen for it. Policy, the control group and the record
/// are the same for every way, and are in submit.cpp. Any thread may call it.
class NodeSteering {
 public:
  virtual ~NodeSteering() = default;

  /// False while `apply` would fail for every job.
  virtual bool is_available() const = 0;

  /// Before the answer to any submission, whether or not that job will be steered.
  virtual void on_submission(const SlurmOptions& options) = 0;

  /// Changes nothing. Every obstacle that can be known belongs here and not in `apply`, since the control
  /// group is drawn between the two.
  virtual NodeProposal propose(const SteeringRequest& job) = 0;

  /// The job of this submission is running.
  virtual void on_start(const std::string& token) = 0;

  /// For each reading of Slurm, before anyone else sees it. Takes out of it whatever only the steering has
  /// changed.
  virtual void on_snapshot(Snapshot& snapshot, Clock::time_point begun_at, const NewJobs& jobs) = 0;

  /// Stops steering the jobs that have not started yet.
  virtual void cancel() = 0;
};

}  // namespace sadvise::jobs
