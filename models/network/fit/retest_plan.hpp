#pragma once

#include <set>
#include <span>
#include <vector>

#include "models/network/fit/probe_plan.hpp"
#include "models/network/fit/survey_index.hpp"
#include "models/network/graph/parts.hpp"

// A retest times a few parts against sound partners, and the partners against each other as a control. It
// serves to confirm a fault, and to verify a repair.

namespace sadvise {

struct RetestPool {
  /// The sound nodes that may take part. Idle ones are taken first.
  std::vector<NodeId> idle;
  std::vector<NodeId> busy;
  /// Nodes that may only send through a link or a switch that is tested, such as those drained for its
  /// repair.
  std::vector<NodeId> reserve;
  /// Pairs that were timed before. A node gets other partners where there are any.
  std::set<NodePair> earlier_pairs;
  /// Controls avoid these where they can.
  std::vector<Part> unsound;
};

struct RetestPlan {
  /// Those that matter most come first.
  std::vector<NodeId> nodes;
  std::vector<ProbeRound> rounds;
  /// The names of the parts for which the pool has too few nodes.
  std::vector<std::string> left_out;
};

RetestPlan plan_retest(const Network& network, std::span<const Part> parts, RetestPool pool);

/// The parts that the lasting ones among the findings name, each once.
std::vector<Part> parts_named_by(const Cluster& cluster, std::span<const Finding> findings);

}  // namespace sadvise
