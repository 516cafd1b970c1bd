#pragma once

#include <map>
#include <optional>

#include "advisor/service/knowledge.hpp"
#include "models/core/records.hpp"
#include "models/core/snapshot.hpp"
#include "models/core/weight_change.hpp"

namespace sadvise::service {

/// Says what is expected of the jobs that one snapshot shows to have started. Its arguments must outlive it.
class Starts {
 public:
  /// `tier` is the one that stands now.
  Starts(const Config& config, const Model& model, const Snapshot& snapshot, std::vector<WeightChange> tier)
      : config_(config), model_(model), snapshot_(snapshot), tier_(std::move(tier)) {}

  /// Fills in the job's prediction and its tier.
  void describe(JobRecord& job);

 private:
  Advice tier_in(const std::string& partition) const;

  const Config& config_;
  const Model& model_;
  const Snapshot& snapshot_;
  std::vector<WeightChange> tier_;
  std::map<std::string, Advice> tier_by_partition_;
};

}  // namespace sadvise::service
