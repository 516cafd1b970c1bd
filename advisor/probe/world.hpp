#pragma once

#include <map>
#include <string>

namespace sadvise::probe {

/// The job's ranks, by the nodes that they run on.
class World {
 public:
  World();

  int rank() const { return rank_; }
  /// Slurm's name for the node of this rank.
  const std::string& node() const { return node_; }
  /// The lowest rank on a node. A node outside the job is an Error.
  int rank_on(const std::string& node) const;

  /// Rank 0's standard input, on every rank.
  std::string shared_input() const;

  /// Collects every rank's text and prints it from rank 0, so that srun cannot interleave it.
  void print(const std::string& text) const;

  /// Every rank's text, joined, on rank 0.
  std::string gathered(const std::string& text) const;

 private:
  int rank_ = 0;
  int ranks_ = 0;
  std::string node_;
  std::map<std::string, int> rank_of_node_;
};

/// Rank 0's text, on every rank.
std::string from_rank_zero(std::string text);

/// A barrier that sleeps while it waits. MPI_Barrier busy-waits, and would take the processor from ranks that
/// are still measuring.
void wait_for_all();

}  // namespace sadvise::probe
