#include "advisor/service/live/starts.hpp"

#include "advisor/decide/suspect_tier.hpp"
#include "advisor/formats/hostlist.hpp"
#include "advisor/service/outcome.hpp"

namespace sadvise::service {
namespace {

bool is_in(const std::string& partition, const std::string& name, const Snapshot& snapshot) {
  const auto node = std::ranges::find(snapshot.nodes, name, &SlurmNode::name);
  return node != snapshot.nodes.end() && std::ranges::count(node->partitions, partition) > 0;
}

}  // namespace

void Starts::describe(JobRecord& job) {
  if (const auto seconds =
          model_.history().predict_seconds(workload_of(job), expand_hostlist(job.nodes), job.partition)) {
    job.prediction = {seconds->value, seconds->low, seconds->high};
  }
  const auto [known, is_new] = tier_by_partition_.try_emplace(job.partition);
  if (is_new) known->second = tier_in(job.partition);
  job.tier = known->second;
  if (job.tier->action != Action::offered) return;
  for (const std::string& node : expand_hostlist(job.nodes)) {
    if (std::ranges::count(tier_, node, &WeightChange::node) > 0)
      job.tier->reason = {"ran_on_suspect",
                          "the job ran on " + node + ", although it was last in Slurm's line"};
  }
}

Advice Starts::tier_in(const std::string& partition) const {
  const auto reaches = [&](const std::vector<WeightChange>& tier) {
    return std::ranges::any_of(
        tier, [&](const WeightChange& each) { return is_in(partition, each.node, snapshot_); });
  };
  if (reaches(tier_))
    return {Action::offered, {"suspects_last", "the partition's suspect nodes were last in Slurm's line"}};
  const Policy& own = config_.policy_for(partition);
  if (own.mode == Mode::off) return {Action::none, {"mode_off", "the job's partition is in mode off"}};

  TierPolicy everywhere;
  for (const SlurmPartition& each : snapshot_.partitions) {
    if (config_.policy_for(each.name).mode != Mode::off) everywhere.changeable_partitions.insert(each.name);
  }
  const SuspectTier tier =
      model_.network ? plan_suspect_tier(model_.network->cluster, snapshot_, everywhere) : SuspectTier{};
  if (reaches(tier.demoted)) {
    if (own.suspect_tier && own.mode == Mode::apply)
      return {Action::none, {"tier_not_set", "the tier was lifted, or could not be set"}};
    return {Action::shadow,
            {"suspects_last", "suspect_tier in apply would have put the partition's suspect nodes last"}};
  }
  for (const SparedNode& spared : tier.spared) {
    if (is_in(partition, spared.node, snapshot_)) return {Action::none, spared.reason};
  }
  return {Action::none, {"no_suspects", "no node of the partition was suspect"}};
}

}  // namespace sadvise::service
