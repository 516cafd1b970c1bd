#pragma once

#include <span>
#include <vector>

#include "models/statistics/run_log.hpp"

namespace sadvise {

/// Equal for runs on the very same nodes.
std::uint64_t digest_of_nodes(const RunLog& log, const LoggedRun& run);

/// Finds the runs that a run is judged against: like runs on other nodes, as close to it in time as there
/// are. A user's work changes from day to day, while what they start together is alike.
class NeighbourFinder {
 public:
  explicit NeighbourFinder(const RunLog& log) : log_(log), used_by_(log.node_names().size()) {}

  /// The runs to choose from, in order of start.
  void choose_among(std::span<const RunIndex> runs);

  struct Neighbour {
    RunIndex run = 0;
    Ending ending = Ending::completed;
    std::uint64_t digest = 0;
    UnixTime started_at = 0;
    /// A bit for each 64th of the log's nodes in which it has one.
    std::uint64_t regions = 0;
  };

  /// At most `count`, the nearest first. They share no node with the run if there are a few such, and else
  /// only some. The result lasts until the next call.
  std::span<const Neighbour> neighbours_of(RunIndex run, std::size_t count);
  /// Whether the last result has runs that share a node with its run.
  bool has_shared_nodes() const { return has_shared_nodes_; }

 private:
  /// The positions of a stretch of candidates that ran on the same nodes.
  struct Stretch {
    std::ptrdiff_t first = 0;
    std::ptrdiff_t last = 0;
  };

  /// A search outward from a run: the next positions to either side.
  struct Walk {
    std::ptrdiff_t earlier = 0;
    std::ptrdiff_t later = 0;
  };

  /// The nearer of those two, or null if none is left. It passes a whole stretch on the run's own nodes at
  /// once.
  const Neighbour* advance(Walk& walk, const Neighbour& own, bool prefers_earlier) const;
  Neighbour describe(RunIndex run) const;
  bool shares_a_node(RunIndex other) const;

  const RunLog& log_;
  std::vector<Neighbour> candidates_;
  std::vector<Stretch> stretches_;
  /// By node, the number of the last call whose run used it.
  std::vector<std::uint64_t> used_by_;
  std::uint64_t calls_ = 0;
  std::vector<Neighbour> apart_;
  std::vector<Neighbour> nearest_;
  bool has_shared_nodes_ = false;
};

}  // namespace sadvise
