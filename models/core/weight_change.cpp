#include "models/core/weight_change.hpp"

#include <set>

namespace sadvise {

std::vector<WeightChange> changes_still_in_effect(const std::vector<WeightChange>& changes,
                                                  const NodeWeights& present) {
  NodeWeights untouched = present;
  for (const WeightChange& change : changes) untouched.erase(change.node);
  std::set<std::uint32_t> site_values;
  for (const auto& [node, weight] : untouched) site_values.insert(weight);

  std::vector<WeightChange> standing;
  for (const WeightChange& change : changes) {
    const auto found = present.find(change.node);
    const bool class_has_moved =
        site_values.contains(change.weight) && !site_values.contains(change.site_weight);
    if (found != present.end() && found->second == change.weight && !class_has_moved)
      standing.push_back(change);
  }
  return standing;
}

}  // namespace sadvise
