#include "advisor/service/outcome.hpp"

#include <algorithm>

#include "advisor/formats/hostlist.hpp"

namespace sadvise::service {
namespace {

std::vector<std::string> sorted_names(const std::string& hostlist) {
  std::vector<std::string> names = expand_hostlist(hostlist);
  std::ranges::sort(names);
  return names;
}

}  // namespace

bool was_steered(const JobRecord& job) {
  return job.decision && job.decision->advice.action == Action::offered && job.decision->advised &&
         sorted_names(job.decision->advised->nodes) == sorted_names(job.nodes);
}

Reason placement_reason(const JobRecord& job) {
  if (!job.decision && job.node_count <= 1) return {"one_node", "the job needs only one node"};
  if (!job.decision) return {"not_asked", "no question about the job reached the daemon"};
  const Advice& advice = job.decision->advice;
  if (advice.action == Action::shadow) return {advice.reason.code, advice.reason.text + "; nothing was changed in shadow mode"};
  if (advice.action == Action::control) return {advice.reason.code, advice.reason.text + "; left alone as part of the control group"};
  if (advice.action == Action::offered && !job.nodes.empty() && !was_steered(job)) {
    return {"lease_missed", advice.reason.text + "; but the lease closed before the job started, or its nodes were taken"};
  }
  return advice.reason;
}

}  // namespace sadvise::service
