#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "models/network/graph/topology.hpp"
#include "models/statistics/run_log.hpp"

// Job histories with known truth. A small simulated cluster runs them, by mechanisms that the estimator does
// not assume: skewed noise, a shared file system that drifts, programs that feel a fault unequally, nodes
// that all differ a little, and a cost for each leaf switch spanned.

namespace sadvise::testing {

struct HistoryRecipe {
  std::uint64_t seed = 1;
  /// In leaves of 16. The last quarter is older hardware with other names, on which all work takes 30%
  /// longer.
  std::size_t nodes = 512;
  std::size_t jobs = 10'000;
  std::size_t workloads = 150;
  std::size_t max_job_nodes = 64;
  /// The node time asked for, as a share of all there is.
  double load = 0.8;
  /// Each is 15 to 40% slow; every third one only from some time on.
  std::size_t slow_nodes = 0;
  /// Jobs that cross this leaf's uplinks take 25% longer.
  std::optional<std::size_t> slow_leaf;
  /// Names that cover different work, codes that get faster, jobs that fill their limit, failures and one-off
  /// jobs.
  bool nuisances = true;
  /// With it, all jobs are eligible, and those outside a 10% control group are faster by this share.
  std::optional<double> gain;
};

struct PlantedNode {
  double slowdown = 1;
  UnixTime since = 0;
};

struct GeneratedHistory {
  Topology topology;
  std::map<std::string, PlantedNode> slow_nodes;
};

/// Hands over the runs in order of start. A workload's name begins with its kind: steady, run.sh, faster or
/// filler.
GeneratedHistory generate_history(const HistoryRecipe& recipe, const std::function<void(RunRecord)>& take);
GeneratedHistory generate_history(const HistoryRecipe& recipe, RunLog& log);

/// The baseline: the nodes whose runs take on average over `threshold` times their workload's median.
std::set<std::string> slow_by_plain_mean(const RunLog& log, double threshold);

}  // namespace sadvise::testing
