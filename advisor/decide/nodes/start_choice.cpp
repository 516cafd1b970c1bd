#include "advisor/decide/nodes/start_choice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace sadvise {

StartPlanner::StartPlanner(std::vector<OfferedNode> offer, bool keeps_leaf_count)
    : offer_(std::move(offer)), keeps_leaf_count_(keeps_leaf_count) {
  // The kinds that have a slow node in the baseline may change, or else the kind that has most of its idle
  // nodes.
  std::map<std::uint32_t, std::size_t> idle_by_kind;
  for (const OfferedNode& node : offer_) {
    baseline_.push_back(node.is_in_baseline);
    if (!node.is_in_baseline || node.occupancy == Occupancy::unavailable) continue;
    if (node.is_slow && groups_.size() < max_groups) groups_.try_emplace(node.kind, groups_.size() + 1);
    if (node.occupancy == Occupancy::idle) ++idle_by_kind[node.kind];
  }
  if (groups_.empty() && !idle_by_kind.empty())
    groups_[std::ranges::max_element(idle_by_kind, {}, [](const auto& entry) {
              return entry.second;
            })->first] = 1;
}

std::uint8_t StartPlanner::group_of(const OfferedNode& node) const {
  const auto found = groups_.find(node.kind);
  return found == groups_.end() || node.occupancy == Occupancy::unavailable ? 0 : found->second;
}

std::vector<std::uint8_t> StartPlanner::groups() const {
  std::vector<std::uint8_t> groups;
  groups.reserve(offer_.size());
  for (const OfferedNode& node : offer_) groups.push_back(group_of(node));
  return groups;
}

std::optional<NodeQuery> StartPlanner::query() const {
  if (groups_.size() != 1) return std::nullopt;
  // On a fabric that is no tree, the full search takes longer than slurmctld waits.
  NodeQuery query{.search_effort = 0.1};
  for (const OfferedNode& node : offer_) {
    // How much room a node in use has is known only to Slurm, so an exact set changes only idle nodes.
    const bool is_open = group_of(node) != 0 && node.occupancy == Occupancy::idle;
    if (is_open) query.candidates.push_back(node.id);
    if (!node.is_in_baseline) continue;
    if (!is_open && node.is_slow) return std::nullopt;
    query.baseline.push_back(node.id);
    if (!is_open) query.required.push_back(node.id);
  }
  query.nodes = query.baseline.size();
  if (query.nodes < 2 || query.candidates.size() + query.required.size() == query.nodes) return std::nullopt;
  std::ranges::sort(query.baseline);
  return query;
}

std::size_t StartPlanner::leaves_of(const OfferSubset& nodes) const {
  std::set<SwitchId> leaves;
  for (std::size_t place = 0; place < offer_.size(); ++place) {
    if (nodes[place]) leaves.insert(offer_[place].leaf);
  }
  return leaves.size();
}

bool StartPlanner::has_substitute() const {
  return std::ranges::any_of(offer_, [&](const OfferedNode& node) {
    return node.is_substitute && !node.is_in_baseline && node.occupancy == Occupancy::shared &&
           group_of(node) != 0;
  });
}

std::optional<OfferSubset> StartPlanner::without_slow_nodes(Spares spares) const {
  std::set<SwitchId> leaves;
  for (const OfferedNode& node : offer_) {
    if (node.is_in_baseline) leaves.insert(node.leaf);
  }
  OfferSubset subset;
  std::vector<std::ptrdiff_t> spare_by_group(groups_.size() + 1);
  for (const OfferedNode& node : offer_) {
    const std::uint8_t group = group_of(node);
    const bool is_allowed = spares == Spares::substitutes
                                ? node.is_substitute
                                : spares == Spares::idle_or_in_use || node.occupancy == Occupancy::idle;
    const bool is_spare = !node.is_in_baseline && !node.is_slow && group != 0 && is_allowed &&
                          (!keeps_leaf_count_ || leaves.contains(node.leaf));
    subset.push_back(is_spare || (node.is_in_baseline && !node.is_slow));
    if (is_spare && node.occupancy != Occupancy::full) ++spare_by_group[group];
    if (node.is_in_baseline && node.is_slow) --spare_by_group[group];
  }
  return std::ranges::min(spare_by_group) >= 0 ? std::optional(subset) : std::nullopt;
}

OfferSubset StartPlanner::with_fewest_spares(OfferSubset subset) const {
  std::vector<std::size_t> needed(groups_.size() + 1);
  std::set<SwitchId> leaves;
  std::vector<std::size_t> spares;
  for (std::size_t place = 0; place < offer_.size(); ++place) {
    const OfferedNode& node = offer_[place];
    if (node.is_in_baseline) leaves.insert(node.leaf);
    if (node.is_in_baseline && !subset[place]) ++needed[group_of(node)];
    if (!node.is_in_baseline && subset[place]) spares.push_back(place);
  }
  std::stable_partition(spares.begin(), spares.end(),
                        [&](std::size_t place) { return leaves.contains(offer_[place].leaf); });
  for (const std::size_t place : spares) {
    std::size_t& count = needed[group_of(offer_[place])];
    subset[place] = count > 0;
    if (count > 0) --count;
  }
  return subset;
}

OfferSubset StartPlanner::subset_of(const Placement& placement) const {
  std::vector<NodeId> nodes = placement.nodes();
  std::ranges::sort(nodes);
  OfferSubset subset;
  for (const OfferedNode& node : offer_)
    subset.push_back(group_of(node) == 0 ? node.is_in_baseline : std::ranges::binary_search(nodes, node.id));
  return subset;
}

bool StartPlanner::is_baseline_shared() const {
  return std::ranges::any_of(offer_, [](const OfferedNode& node) {
    return node.is_in_baseline && node.occupancy == Occupancy::shared;
  });
}

void StartPlanner::add_proposals_without_slow_nodes(std::vector<OfferSubset>& proposals) const {
  const auto propose = [&](const std::optional<OfferSubset>& subset, bool is_first = false) {
    if (subset && std::ranges::count(proposals, *subset) == 0)
      proposals.insert(is_first ? proposals.begin() : proposals.end(), *subset);
  };
  if (has_substitute()) propose(without_slow_nodes(Spares::substitutes), /*is_first=*/true);
  // These also serve if Slurm refuses the exact set, for an option that we do not know.
  if (is_baseline_shared()) propose(without_slow_nodes(Spares::idle_or_in_use));
  const std::optional<OfferSubset> idle = without_slow_nodes(Spares::idle);
  propose(idle);
  // Left to choose, Slurm may take more nodes of one kind and fewer of another, which the selector refuses.
  const auto is_kept = [&](const OfferedNode& node) { return node.is_in_baseline && group_of(node) == 0; };
  if (idle && (groups_.size() > 1 || std::ranges::any_of(offer_, is_kept)))
    propose(with_fewest_spares(*idle));
}

StartChoice StartPlanner::conclude(const Cluster& cluster, std::optional<NodeChoice> choice) const {
  if (choice && !choice->clear_gain) return {ReasonCode::no_clear_gain, std::move(choice)};
  StartChoice result{ReasonCode::no_choice};
  if (choice) {
    const OfferSubset advised = subset_of(choice->advised.placement);
    result = keeps_leaf_count_ && leaves_of(advised) > leaves_of(baseline_)
                 ? StartChoice{ReasonCode::switches}
                 : StartChoice{ReasonCode::faster_nodes, std::move(choice), {advised}};
  }
  for (std::size_t place = 0; place < offer_.size(); ++place) {
    const OfferedNode& node = offer_[place];
    if (!node.is_in_baseline || !node.is_slow ||
        (!result.proposals.empty() && result.proposals.front()[place]))
      continue;
    add_proposals_without_slow_nodes(result.proposals);
    if (result.proposals.empty()) return result;
    result.reason = {ReasonCode::avoids_suspect, fmt::format("Slurm would have taken {}, which is suspect",
                                                             cluster.nodes()[node.id].name)};
    return result;
  }
  // Slurm would pack such jobs together, and each must not get faster idle nodes of its own.
  if (has_substitute()) result.proposals.clear();
  if (result.proposals.empty() && (is_baseline_shared() || has_substitute()))
    result.reason = ReasonCode::shared_nodes;
  return result;
}

}  // namespace sadvise
