#include "models/statistics/like_groups.hpp"

namespace sadvise {
namespace {

/// The hashes of the keys of a workload's pattern and size.
std::array<std::size_t, 2> wider_keys(WorkloadKey key) {
  key.program.clear();
  key.name = pattern_of(key.name);
  const std::size_t pattern = WorkloadKey::Hash{}(key);
  key.name.clear();
  key.tag.clear();
  return {pattern, ~WorkloadKey::Hash{}(key)};
}

}  // namespace

void LikeGroups::cover(const RunLog& log) {
  const auto group_of = [&](std::size_t key) { return wider_groups_.try_emplace(key, size()).first->second; };
  while (of_workload_.size() < log.workloads().size()) {
    const auto [pattern_key, size_key] = wider_keys(log.workloads()[of_workload_.size()]);
    Groups groups{none, group_of(pattern_key), group_of(size_key)};
    groups[same_name] = size();
    of_workload_.push_back(groups);
  }
}

LikeGroups::Groups LikeGroups::find(const RunLog& log, const WorkloadKey& key) const {
  if (const auto workload = log.find_named_workload(key)) return of_workload_[*workload];
  const auto group_of = [&](std::size_t hash) {
    const auto found = wider_groups_.find(hash);
    return found != wider_groups_.end() ? found->second : none;
  };
  const auto [pattern_key, size_key] = wider_keys(key);
  return {none, group_of(pattern_key), group_of(size_key)};
}

}  // namespace sadvise
