#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "models/core/names.hpp"

namespace sadvise {

/// The longest that a lease stays open. sbatch's job may wait batch_sched_delay, 3 s by default, before Slurm
/// first tries to start it.
inline constexpr std::chrono::seconds lease_duration{5};

/// The two kinds of change: lighter nodes for one job that is starting, and heavier suspects for all.
enum class WeightSet { lease, tier };
constexpr auto names_of(WeightSet) { return std::array{"lease", "tier"}; }

struct WeightChange {
  std::string node;
  std::uint32_t site_weight = 0;
  std::uint32_t weight = 0;

  bool operator==(const WeightChange&) const = default;
};

using NodeWeights = std::map<std::string, std::uint32_t>;

/// The changes that are still in effect, given the `present` weights. If a node's weight is not the one that
/// sadvise set, an admin has changed it, and it is left out. So is a node that has the weight that sadvise
/// set, if unchanged nodes have that weight too and none has its old one: an admin has then moved all the
/// nodes of that weight.
std::vector<WeightChange> changes_still_in_effect(const std::vector<WeightChange>& changes,
                                                  const NodeWeights& present);

}  // namespace sadvise
