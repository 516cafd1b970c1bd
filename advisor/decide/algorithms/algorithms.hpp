#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "advisor/decide/algorithms/calibration.hpp"
#include "advisor/mpi/libraries.hpp"
#include "models/core/advise_options.hpp"
#include "models/core/reason.hpp"

namespace sadvise {

struct AlgorithmQuery {
  LibraryName library = default_library;
  Level level = Level::exact;
  /// All nine if empty.
  std::optional<Collective> collective;
  /// All sizes if empty.
  std::optional<std::uint64_t> bytes;
  /// The algorithms that may compete with the default; all if empty. A name that none of the collectives in
  /// question has is an Error.
  std::vector<std::string> only;
};

struct RunnerUp {
  std::string algorithm;
  std::uint32_t segment_bytes = 0;
  Estimate predicted_seconds;
  /// How many timings of this algorithm the prediction is calibrated with.
  std::size_t timings = 0;
};

/// What runs from `min_bytes` up to the next choice for the same collective.
struct AlgorithmChoice {
  Collective collective = Collective::bcast;
  std::uint64_t min_bytes = 0;
  /// "default" where the call is left to the library.
  std::string algorithm;
  std::uint32_t segment_bytes = 0;

  /// The size in the range that everything below is for.
  std::uint64_t at_bytes = 0;
  Estimate predicted_seconds;
  Estimate default_seconds;
  /// The algorithm that the library would pick by itself.
  std::string default_is;
  /// The evidence for the hint, or why there is none.
  Reason reason;
  /// The other algorithms, fastest first, each with its best segment size: all for a query with `bytes`, else
  /// three. Where the level permits none, those that the level fast would.
  std::vector<RunnerUp> runners_up;
  /// The algorithms that a job times beside it, if it makes the call often enough.
  std::vector<std::string> on_trial;
};

/// What the preload does on a communicator of all the ranks, by collective and then by size. Reductions are
/// taken to be sums of doubles. A query with `bytes` gets one choice for each collective. A placement of
/// fewer than two ranks, or more than `max_collective_ranks`, is an Error.
std::vector<AlgorithmChoice> choose_algorithms(const Network& network, const Placement& placement,
                                               const Calibration& calibration, const AlgorithmQuery& query);

}  // namespace sadvise
