#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "models/statistics/run_log.hpp"

namespace sadvise {

/// Numbers the three groups that each run belongs to: the runs of its workload, those whose names differ from
/// its own only in their numbers, and all of its user's runs of that size.
class LikeGroups {
 public:
  /// From the most alike to the least.
  enum Likeness : std::uint8_t { same_name, same_pattern, same_size, likenesses };
  using Groups = std::array<std::uint32_t, likenesses>;
  static constexpr std::uint32_t none = -1;

  /// Takes in the workloads that the log has gained since the last call.
  void cover(const RunLog& log);

  std::size_t size() const { return of_workload_.size() + wider_groups_.size(); }
  const Groups& of(const LoggedRun& run) const { return of_workload_[run.named_workload]; }
  /// For a run that is not in the log. A group without runs is `none`.
  Groups find(const RunLog& log, const WorkloadKey& key) const;

 private:
  friend struct StoredMembers;

  /// By named workload.
  std::vector<Groups> of_workload_;
  /// By the hash of a pattern's or a size's key.
  std::unordered_map<std::size_t, std::uint32_t> wider_groups_;
};

}  // namespace sadvise
