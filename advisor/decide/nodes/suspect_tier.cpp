#include "advisor/decide/nodes/suspect_tier.hpp"

#include <fmt/core.h>

#include <functional>
#include <map>

namespace sadvise {
namespace {

/// The two values above it are Slurm's NO_VAL and INFINITE.
constexpr std::uint32_t max_weight = 0xfffffffd;

struct Suspect {
  const SlurmNode* node = nullptr;
  double slowdown = 1;
};

std::vector<Suspect> slowest_first(const Cluster& cluster, const Snapshot& snapshot) {
  std::vector<Suspect> suspects;
  for (const SlurmNode& node : snapshot.nodes) {
    const auto id = cluster.find_node(node.name);
    if (!id || cluster.nodes()[*id].verdict != Verdict::suspect) continue;
    suspects.push_back({&node, cluster.nodes()[*id].slowdown.value_or(Estimate{1}).value});
  }
  std::ranges::stable_sort(suspects, std::greater{}, &Suspect::slowdown);
  return suspects;
}

}  // namespace

SuspectTier plan_suspect_tier(const Cluster& cluster, const Snapshot& snapshot, const TierPolicy& policy) {
  std::map<std::uint32_t, std::size_t> class_size;
  for (const SlurmNode& node : snapshot.nodes) ++class_size[node.weight];
  std::map<std::uint32_t, std::size_t> demoted_of_class;

  const auto obstacle = [&](const SlurmNode& node) -> std::optional<Reason> {
    if (!is_only_in(node, policy.changeable_partitions))
      return Reason{ReasonCode::partition_not_applied, "not all of its partitions are in apply mode"};
    if (node.weight >= max_weight || class_size.contains(node.weight + 1))
      return Reason{ReasonCode::adjacent_weight_class,
                    fmt::format("the weight above its {} is not free", node.weight)};
    // A job with --switches would be delayed: Slurm tries the lighter nodes alone first, and would keep the
    // job waiting until its time for switches runs out.
    if (std::ranges::any_of(snapshot.jobs,
                            [&](const SlurmJob& job) { return job.wants_switches && waits_for(job, node); }))
      return ReasonCode::switches_job_waiting;
    if (snapshot.node_limits != NodeLimits::none && node.occupancy == Occupancy::shared)
      return Reason{ReasonCode::shared_nodes, "a job may have to share it to stay within a limit on nodes"};
    const auto limit =
        static_cast<std::size_t>(policy.max_share * static_cast<double>(class_size.at(node.weight)));
    if (demoted_of_class[node.weight] >= std::max<std::size_t>(limit, 1)) return ReasonCode::tier_full;
    return std::nullopt;
  };

  SuspectTier tier;
  for (const Suspect& suspect : slowest_first(cluster, snapshot)) {
    const SlurmNode& node = *suspect.node;
    if (const auto reason = obstacle(node)) {
      tier.undemoted.push_back({node.name, *reason});
    } else {
      tier.demoted.push_back({node.name, node.weight, node.weight + 1});
      ++demoted_of_class[node.weight];
    }
  }
  return tier;
}

}  // namespace sadvise
