#pragma once

#include <optional>
#include <string>
#include <vector>

#include "advisor/jobs/context.hpp"
#include "advisor/protocol/plugin.hpp"
#include "models/core/advise_options.hpp"

namespace sadvise::jobs {

/// What the site's settings and the user's words allow for one job.
struct JobPolicy {
  /// For the job's partition.
  Policy site;
  AdviseOptions advise_options;
  /// Why the job gets no advice of any kind.
  std::optional<Reason> left_alone;
  bool in_control_group = false;

  /// Whether advice for this job is given, only recorded, or withheld for the control group.
  Action action() const;
};

struct JobIdentity {
  /// Every question about one job must bring the same text, since the control group is drawn from it.
  std::string draw_key;
  std::string partition;
  /// Absent while only Slurm knows it.
  std::optional<std::string> account;
};

/// An array's tasks share a token, and get their ids only as they start.
std::string draw_key_of(const std::string& job_id, const std::string& token, const std::string& array_job,
                        const std::string& array_task);

Candidate candidate_of(const Cluster& cluster, const PricedPlacement& priced);

JobPolicy policy_of(const JobIdentity& job, const std::vector<std::string>& words, const Context& context);

JobPolicy policy_of(const protocol::Step& step, const Context& context);

/// A clause for `verbose`, such as "nodes would be n[1-4], but the mode is shadow".
std::string describe(const Advice& advice, const std::string& subject, const std::string& what);

}  // namespace sadvise::jobs
