#pragma once

#include <map>
#include <optional>
#include <vector>

#include "advisor/decide/nodes/node_choice.hpp"
#include "models/core/reason.hpp"
#include "models/core/snapshot.hpp"

// Choosing nodes at the instant a job starts. Slurm has made its own choice, the baseline, out of an offer.

namespace sadvise {

struct OfferedNode {
  NodeId id = 0;
  /// Only nodes of one kind can stand in for each other.
  std::uint32_t kind = 0;
  /// Its leaf switch, as Slurm knows it.
  SwitchId leaf = 0;
  /// `shared` is in use and has room for the job, and `full` may have none. An `unavailable` node must stay
  /// in the baseline if it is there, and else out of the result.
  Occupancy occupancy = Occupancy::unavailable;
  bool is_in_baseline = false;
  /// It is suspect in a way that this job would feel.
  bool is_slow = false;
  /// It is in use since a job was moved there off an idle node, and may be shared in that node's place.
  bool is_substitute = false;
};

/// Has an entry for each offered node.
using OfferSubset = std::vector<bool>;

struct StartChoice {
  Reason reason;
  /// Absent if no exact set was searched for.
  std::optional<NodeChoice> choice;
  /// For Slurm to select within, best first. Empty if the baseline stays.
  std::vector<OfferSubset> proposals;
};

/// Where it can, it names the exact nodes. Otherwise it takes the slow nodes out and lets Slurm choose.
class StartPlanner {
 public:
  static constexpr std::size_t max_groups = 26;

  /// With `keeps_leaf_count`, no proposal spreads the job over more leaf switches than the baseline does.
  StartPlanner(std::vector<OfferedNode> offer, bool keeps_leaf_count);

  /// The search for an exact set, without its traffic and background. Nothing if there is none to plan.
  std::optional<NodeQuery> query() const;

  /// `choice` is the result of that search, if there is one.
  StartChoice conclude(const Cluster& cluster, std::optional<NodeChoice> choice) const;

  /// For each offered node: 0 if no proposal changes it, and else the number of its kind, from 1.
  std::vector<std::uint8_t> groups() const;

 private:
  std::uint8_t group_of(const OfferedNode& node) const;
  /// Which nodes may take the place of slow ones.
  enum class Spares { substitutes, idle_or_in_use, idle };
  std::optional<OfferSubset> without_slow_nodes(Spares spares) const;
  OfferSubset with_fewest_spares(OfferSubset subset) const;
  void add_proposals_without_slow_nodes(std::vector<OfferSubset>& proposals) const;
  OfferSubset subset_of(const Placement& placement) const;
  bool is_baseline_shared() const;
  bool has_substitute() const;
  std::size_t leaves_of(const OfferSubset& nodes) const;

  std::vector<OfferedNode> offer_;
  OfferSubset baseline_;
  bool keeps_leaf_count_;
  /// By kind, for the kinds whose nodes may change.
  std::map<std::uint32_t, std::uint8_t> groups_;
};

}  // namespace sadvise
