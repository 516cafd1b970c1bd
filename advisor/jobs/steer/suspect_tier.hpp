#pragma once

#include "advisor/jobs/cluster_monitor.hpp"
#include "advisor/jobs/steer/weight_manager.hpp"
#include "advisor/learn/model_store.hpp"

namespace sadvise::jobs {

/// Brings the standing tier in line with the present suspects, in the partitions that have it in `apply`.
void review_tier(const ClusterView& view, const Model& model, const Config& config, WeightManager& weights);

}  // namespace sadvise::jobs
