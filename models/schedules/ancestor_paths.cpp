#include "models/schedules/ancestor_paths.hpp"

#include <optional>

namespace sadvise {

AncestorPaths::AncestorPaths(const Cluster& cluster, std::span<const SwitchId> leaves) {
  const std::vector<Switch>& switches = cluster.switches();
  // For each parent, the parents of the first child that was met.
  std::vector<std::vector<SwitchId>> family_of(switches.size());
  std::vector<std::optional<SwitchId>> first_parent(switches.size());
  std::vector<SwitchId> parents;
  for (const SwitchId leaf : leaves) {
    std::size_t length = 2;
    for (SwitchId child = leaf; !switches[child].uplinks.empty(); child = *first_parent[child], ++length) {
      if (first_parent[child]) continue;
      parents.clear();
      for (const LinkId up : switches[child].uplinks) parents.push_back(cluster.links()[up].to.index);
      std::ranges::sort(parents);
      first_parent[child] = parents.front();
      for (const SwitchId parent : parents) {
        if (family_of[parent].empty()) family_of[parent] = parents;
        is_regular_ = is_regular_ && family_of[parent] == parents;
      }
    }
    length_ = std::max(length_, length);
  }

  for (std::size_t index = 0; index < leaves.size(); ++index) {
    for (std::optional<SwitchId> each = leaves[index]; each; each = first_parent[*each])
      switches_.push_back(*each);
    std::reverse(switches_.begin() + index * length_, switches_.end());
    switches_.resize((index + 1) * length_, switches.size() + index);
  }
}

}  // namespace sadvise
