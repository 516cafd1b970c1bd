#pragma once

// The advisor as a library: a database made by the `sadvise` command in, advice out. It needs no daemon and
// no Slurm, and writes nothing. Link the CMake target sadvise::sadvise.

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace sadvise {
inline namespace v1 {

/// The options of `sadvise place`.
struct PlacementQuestion {
  std::uint32_t nodes = 1;
  std::uint32_t tasks_per_node = 1;
  /// A Slurm hostlist of the nodes to choose from. Empty means all.
  std::string among;
  /// allreduce, alltoall, bcast, allgather, ring or halo3d.
  std::string pattern = "allreduce";
  std::uint64_t bytes = 1U << 20U;
};

struct PlacementAnswer {
  /// One entry a rank, in rank order.
  std::vector<std::string> nodes;
  /// For the pattern, once.
  double predicted_seconds = 0;
  /// Slurm's best fit over the same candidates.
  std::vector<std::string> baseline_nodes;
  double baseline_seconds = 0;
};

/// The options of `sadvise collectives`.
struct AlgorithmQuestion {
  /// A Slurm hostlist, in rank order.
  std::string nodelist;
  std::uint32_t tasks_per_node = 1;
  std::string collective = "allreduce";
  /// The largest buffer that a rank holds.
  std::uint64_t bytes = 1U << 20U;
  /// exact or fast.
  std::string level = "exact";
};

struct AlgorithmAnswer {
  /// What a directly linked program gets, with reductions taken to be sums of doubles: "default", the MPI
  /// library's name for the algorithm, or sadvise's own where the library has no such algorithm.
  std::string algorithm;
  std::uint32_t segment_bytes = 0;
  double predicted_seconds = 0;
  double default_seconds = 0;
};

/// Answers from the database as it was at the first question. For one thread at a time. Every failure is a
/// std::runtime_error whose message names the cause.
class Advisor {
 public:
  /// The configuration gives the MPI library, and the figures for what is not measured. Empty means the
  /// defaults.
  explicit Advisor(const std::string& database_path, const std::string& config_path = {});
  Advisor(Advisor&&) noexcept;
  Advisor& operator=(Advisor&&) noexcept;
  ~Advisor();

  PlacementAnswer place(const PlacementQuestion& question) const;
  AlgorithmAnswer choose_algorithm(const AlgorithmQuestion& question) const;

 private:
  struct Connection;
  std::unique_ptr<Connection> connection_;
};

}  // namespace v1
}  // namespace sadvise
#pragma GCC visibility pop
