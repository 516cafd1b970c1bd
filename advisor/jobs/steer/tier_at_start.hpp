#pragma once

#include <map>
#include <optional>

#include "advisor/learn/model_store.hpp"
#include "models/core/records.hpp"
#include "models/core/snapshot.hpp"
#include "models/core/weight_change.hpp"

namespace sadvise::jobs {

/// Says what the suspect tier meant for the jobs that one snapshot shows to have started. Its arguments must
/// outlive it.
class TierAtStart {
 public:
  /// `tier` is the one that stands now.
  TierAtStart(const Config& config, const Model& model, const Snapshot& snapshot,
              std::vector<WeightChange> tier)
      : config_(config), model_(model), snapshot_(snapshot), tier_(std::move(tier)) {}

  /// Fills in the job's tier.
  void describe(JobRecord& job);

 private:
  Advice tier_in(const std::string& partition) const;

  const Config& config_;
  const Model& model_;
  const Snapshot& snapshot_;
  std::vector<WeightChange> tier_;
  std::map<std::string, Advice> tier_by_partition_;
};

}  // namespace sadvise::jobs
