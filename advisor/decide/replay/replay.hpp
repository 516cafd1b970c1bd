#pragma once

#include <cstddef>
#include <optional>

#include "models/statistics/history.hpp"

// A job history, run again on a simulated scheduler. Nothing that comes out of it is a measurement.

namespace sadvise {

/// With all off, it is Slurm's best fit alone.
struct ReplayPolicy {
  bool placement = false;
  bool suspect_tier = false;
  /// Nodes are chosen at every start. No weight is changed then, so the other two have no effect.
  bool selector = false;
};

struct ReplayFigures {
  std::size_t jobs = 0;
  /// A lease can steer only a job that starts as it is submitted.
  std::size_t started_at_once = 0;
  std::size_t steered = 0;
  /// The evaluator's time for an allreduce of 1 MiB beside the running jobs, on average over the jobs of
  /// several nodes.
  double communication_seconds = 0;
  /// The shares of the jobs, and of their node time, that had a suspect node.
  double exposed_jobs = 0;
  double exposed_node_time = 0;
  /// The same share of node time, among the jobs of several nodes.
  double exposed_multi_node_time = 0;
  double mean_wait_seconds = 0;
  double node_hours = 0;
  /// The share of node time in use, from the first submission to the last. It falls when jobs end sooner.
  double utilisation = 0;
  /// The same, with each job counted at its time on healthy nodes. It falls only when less work gets done.
  double useful_utilisation = 0;
};

struct Replay {
  ReplayFigures best_fit;
  ReplayFigures advised;
  /// Runs on nodes that the network does not have, or does not join.
  std::size_t left_out = 0;
};

struct ReplayOptions {
  ReplayPolicy policy{.placement = true};
  /// If set, the times between submissions are scaled until the recorded run times fill this share of all
  /// node time.
  std::optional<double> load;
};

/// Jobs take whole nodes, first come first served, with EASY backfill (Lifka 1995). A partition is the nodes
/// that its jobs ever used. A run's time changes with its slowest node, and with the network by its
/// workload's sigma. The nodes that are slow now are slow, and known, throughout. Without a network, all
/// nodes are on one switch. The selector takes nodes of one type to be alike.
Replay replay_history(const History& history, const Network* network, const ReplayOptions& options = {});

}  // namespace sadvise
