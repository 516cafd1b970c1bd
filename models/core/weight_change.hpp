#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "models/core/names.hpp"

namespace sadvise {

/// The longest that a lease stands. sbatch's job may wait batch_sched_delay, 3 s by default, for its first
/// try.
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

/// The changes that the present weights still show. A node with any other weight has the site's. So has one
/// with our very value, if the site has since moved the rest of its class there.
std::vector<WeightChange> changes_still_in_effect(const std::vector<WeightChange>& changes,
                                                  const NodeWeights& present);

}  // namespace sadvise
