#include "advisor/jobs/steer/tier_at_start.hpp"

#include "advisor/decide/nodes/suspect_tier.hpp"
#include "advisor/formats/text/hostlist.hpp"

namespace sadvise::jobs {
namespace {

bool is_in(const std::string& partition, const std::string& name, const Snapshot& snapshot) {
  const auto node = std::ranges::find(snapshot.nodes, name, &SlurmNode::name);
  return node != snapshot.nodes.end() && std::ranges::count(node->partitions, partition) > 0;
}

}  // namespace

void TierAtStart::describe(JobRecord& job) {
  const auto [known, is_new] = tier_by_partition_.try_emplace(job.partition);
  if (is_new) known->second = tier_in(job.partition);
  job.tier = known->second;
  if (job.tier->action != Action::offered) return;
  for (const std::string& node : expand_hostlist(job.nodes)) {
    if (std::ranges::count(tier_, node, &WeightChange::node) > 0)
      job.tier->reason = {ReasonCode::ran_on_suspect,
                          "the job ran on " + node + ", although Slurm took that suspect node last"};
  }
}

Advice TierAtStart::tier_in(const std::string& partition) const {
  const auto reaches = [&](const std::vector<WeightChange>& tier) {
    return std::ranges::any_of(
        tier, [&](const WeightChange& each) { return is_in(partition, each.node, snapshot_); });
  };
  if (reaches(tier_)) return {Action::offered, ReasonCode::suspects_last};
  const Policy& own = config_.policy_for(partition);
  if (own.mode == Mode::off) return {Action::none, ReasonCode::mode_off};

  TierPolicy everywhere;
  for (const SlurmPartition& each : snapshot_.partitions) {
    if (config_.policy_for(each.name).mode != Mode::off) everywhere.changeable_partitions.insert(each.name);
  }
  const SuspectTier tier =
      model_.network ? plan_suspect_tier(model_.network->cluster, snapshot_, everywhere) : SuspectTier{};
  if (reaches(tier.demoted)) {
    if (own.suspect_tier && own.mode == Mode::apply) return {Action::none, ReasonCode::tier_not_set};
    return {
        Action::shadow,
        {ReasonCode::suspects_last,
         own.suspect_tier
             ? "in mode apply, Slurm would have taken the partition's suspect nodes last"
             : "the suspect tier is off; with `suspect_tier: true`, Slurm would take suspect nodes last"}};
  }
  for (const UndemotedSuspect& undemoted : tier.undemoted) {
    if (is_in(partition, undemoted.node, snapshot_)) return {Action::none, undemoted.reason};
  }
  return {Action::none, ReasonCode::no_suspects};
}

}  // namespace sadvise::jobs
