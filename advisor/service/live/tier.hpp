#pragma once

#include "advisor/service/knowledge.hpp"
#include "advisor/service/live/monitor.hpp"
#include "advisor/service/live/weights.hpp"

namespace sadvise::service {

/// Brings the standing tier in line with the present suspects, in the partitions that have it in `apply`.
void review_tier(const View& view, const Model& model, const Config& config, Weights& weights);

}  // namespace sadvise::service
