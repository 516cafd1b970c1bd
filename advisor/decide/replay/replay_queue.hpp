#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "advisor/decide/replay/replay.hpp"
#include "models/schedules/evaluator.hpp"

namespace sadvise {

/// A job with no time limit is planned with this many times its run time.
inline constexpr double assumed_limit_factor = 3;

struct ReplayJob {
  double submitted = 0;
  /// Its run time on healthy nodes whose communication costs `recorded_cost_seconds`.
  double seconds = 0;
  /// What the scheduler plans with. The job is stopped there.
  double limit = 0;
  std::uint32_t nodes = 1;
  std::uint32_t partition = 0;
  /// Needed only if `sigma` is above 0.
  double recorded_cost_seconds = 0;
  double sigma = 0;
};

struct ReplayInput {
  Network network;
  /// By NodeId: the factor on run time, and the partitions that it is in.
  std::vector<double> slowdowns;
  std::vector<std::vector<std::uint32_t>> partitions_of_node;
  std::size_t partitions = 0;
  /// In order of submission. Each fits its partition.
  std::vector<ReplayJob> jobs;
  double recorded_node_seconds = 0;
  std::size_t left_out = 0;

  std::size_t nodes_in_use() const {
    return std::ranges::count_if(partitions_of_node, [](const auto& in) { return !in.empty(); });
  }
};

/// The predicted seconds of the default traffic pattern, with one task on each node of a quiet network.
double communication_cost(const Network& network, const std::vector<NodeId>& nodes);

/// As ReplayOptions::load. It is an Error unless `load` is above 0 and at most 10.
void set_load(ReplayInput& input, double load);

/// Reports its progress by the jobs that have started.
ReplayFigures run_queue(const ReplayInput& input, const ReplayPolicy& policy);

}  // namespace sadvise
