#pragma once

#include "models/statistics/attribution.hpp"
#include "models/statistics/fault_search.hpp"

namespace sadvise {

/// One part's share in a detected fault.
struct Blame {
  FaultHypothesis hypothesis;
  /// As Parts::owner.
  std::uint32_t owner = 0;
  /// These are as in SlowPeriod.
  UnixTime first_at = 0;
  std::optional<UnixTime> last_good_at;
  std::optional<UnixTime> cleared_at;
  double probability = 1;
  std::vector<std::string> alternatives;
  /// The evidence does not rest on one user alone.
  bool is_corroborated = false;

  bool is_confirmed() const;
};

/// Everything that can be at fault, with the runs that used it: each node, each switch, and each leaf's
/// uplinks. What was reset is two parts, one before the reset and one since.
class Parts {
 public:
  /// Only the runs that are `counted` are listed.
  Parts(const RunLog& log, const RunLocations& locations, const Cluster* cluster, const Resets& resets,
        const std::vector<bool>& counted);

  /// Owners are the log's nodes, followed by the cluster's switches. Uplinks belong to their switch.
  std::uint32_t owners() const { return nodes_ + switches_; }
  std::uint32_t owner(std::uint32_t part) const;
  const std::string& name_of(std::uint32_t owner) const;
  /// The owner itself, since its reset.
  static std::uint32_t present_part(std::uint32_t owner) { return 2 * owner; }

  std::span<const RunIndex> runs_of(std::uint32_t part) const { return runs_of_part_[part]; }
  std::span<const RunIndex> runs_of(const FaultHypothesis& hypothesis) const {
    return runs_of_part_[hypothesis.part].subspan(hypothesis.begin, hypothesis.end - hypothesis.begin);
  }

  /// `evidence` is by run.
  std::vector<DetectedFault> find_faults(const std::vector<Evidence>& evidence) const;

  /// Divides a fault among its candidates in proportion to their Bayes factors, and returns the likely ones.
  std::vector<Blame> apportion(const DetectedFault& fault, const std::vector<Evidence>& evidence) const;

 private:
  bool is_corroborated(const FaultHypothesis& hypothesis, const std::vector<Evidence>& evidence) const;
  Blame blame(const FaultHypothesis& hypothesis) const;

  const RunLog& log_;
  const Cluster* cluster_;
  std::uint32_t nodes_;
  std::uint32_t switches_;
  /// By owner.
  std::vector<UnixTime> reset_at_;
  IndexRows parts_of_run_;
  IndexRows runs_of_part_;
  bool has_one_user_;
};

}  // namespace sadvise
