#pragma once

#include <string>
#include <vector>

#include "advisor/protocol/codec.hpp"
#include "models/network/fit/probe_plan.hpp"
#include "models/network/fit/repair_tests.hpp"

namespace sadvise::protocol {

enum class NodeUse {
  idle,
  /// A job can have it after a wait.
  busy,
  /// A job can have it with a reservation's name.
  reserved,
  /// Drained or down, with no job left, and its slurmd answers.
  drained,
  /// Drained, with jobs that have yet to end.
  draining,
  unreachable
};
constexpr auto names_of(NodeUse) {
  return std::array{"idle", "busy", "reserved", "drained", "draining", "unreachable"};
}

/// What Slurm says of a node.
struct NodeOffer {
  std::string name;
  NodeUse use = NodeUse::idle;
  /// Those that are up.
  std::vector<std::string> partitions;
};

struct VerifyPlan {
  /// As the topology spells them.
  std::vector<std::string> names;
  std::string partition;
  /// All that take part, and those of them that no job can have.
  std::vector<std::string> nodes;
  std::vector<std::string> drained;
  std::vector<ProbeRound> rounds;
  bool times_speeds = false;
};

struct PlanVerify {
  static constexpr const char* path = "/v1/verify/plan";
  using Reply = VerifyPlan;

  /// Each is a hostlist of nodes, links and switches.
  std::vector<std::string> names;
  std::vector<NodeOffer> offers;
  /// The partitions to try, in that order.
  std::vector<std::string> partitions;
  /// A hostlist. Empty means any sound nodes.
  std::string partners;
};

struct VerifiedPart {
  PartKind kind = PartKind::node;
  std::string name;
  bool passed = false;
  /// It had a fault, which has now ended.
  bool cleared = false;
  std::vector<RepairTest> tests;
  /// For a node that has passed and is drained.
  std::optional<std::string> resume_command;
};

struct VerifyResult {
  std::string summary;
  /// All have.
  bool passed = false;
  std::vector<VerifiedPart> parts;
  std::vector<std::string> partners;
};

inline std::string summary_of(const VerifyResult& result) { return result.summary; }

struct JudgeVerify {
  static constexpr const char* path = "/v1/verify";
  using Reply = VerifyResult;

  std::vector<std::string> names;
  std::vector<std::string> drained;
  std::vector<Observation> observations;
  std::vector<NodeSpeedReading> speeds;
};

}  // namespace sadvise::protocol
