#pragma once

#include <span>
#include <string>
#include <vector>

#include "models/core/finding.hpp"
#include "models/network/graph/cluster.hpp"

// A benchmark of a collective gives one rate for a whole set of nodes, which runs at the pace of its slowest
// part.

namespace sadvise {

struct GroupRun {
  /// What ran, in words. Only runs of one test can be compared.
  std::string test;
  /// In the order of Slurm's node table.
  std::vector<std::string> nodes;
  double mb_s = 0;
  UnixTime taken_at = 0;
};

struct SlowGroup {
  /// Its index among the runs.
  std::size_t run = 0;
  /// The usual rate of like runs over its own.
  double slowdown = 1;
  /// Those of its nodes that were in no sound run: the fault is with one of them, or between the switches.
  std::vector<std::string> uncleared;
};

struct GroupJudgement {
  /// By run: whether there is a like one, which has the same test, and as many nodes and leaf switches.
  std::vector<bool> is_compared;
  std::vector<SlowGroup> slow;
  /// The nodes that the runs single out. Such a node was in no sound run, and is all that two slow runs have
  /// in common, where one has no other uncleared node; or all that three have in common, any two of them. And
  /// its switch is not to blame: one slow run stayed on it, or another of its nodes was in a sound run that
  /// left it.
  std::vector<Finding> findings;
};

/// Runs on nodes that the cluster lacks are passed over.
GroupJudgement judge_groups(std::span<const GroupRun> runs, const Cluster& cluster);

}  // namespace sadvise
