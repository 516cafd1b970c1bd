#include "advisor/jobs/steer/suspect_tier.hpp"

#include "advisor/decide/nodes/suspect_tier.hpp"

namespace sadvise::jobs {

void review_tier(const ClusterView& view, const Model& model, const Config& config, WeightManager& weights) {
  TierPolicy policy;
  for (const SlurmPartition& partition : view.snapshot.partitions) {
    const Policy& own = config.policy_for(partition.name);
    if (own.suspect_tier && own.mode == Mode::apply) policy.changeable_partitions.insert(partition.name);
  }
  // A waiting --switches job that we cannot see could not have the tier lifted for it.
  const bool may_stand = model.network && !policy.changeable_partitions.empty() && !view.snapshot.jobs_hidden;
  weights.keep_tier(may_stand ? plan_suspect_tier(model.network->cluster, view.snapshot, policy).demoted
                              : std::vector<WeightChange>{},
                    view.begun_at);
}

}  // namespace sadvise::jobs
