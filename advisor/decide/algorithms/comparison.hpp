#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "advisor/decide/algorithms/calibration.hpp"
#include "advisor/decide/algorithms/correction.hpp"
#include "advisor/mpi/libraries.hpp"

namespace sadvise {

/// What a hint can ask for. Without an algorithm it is the default.
struct AlgorithmOption {
  const Algorithm* algorithm = nullptr;
  std::uint32_t segment_bytes = 0;

  bool is_default() const { return algorithm == nullptr; }
  std::string_view name() const { return is_default() ? default_algorithm : algorithm->name; }
  bool operator==(const AlgorithmOption&) const = default;
};

struct Forecast {
  AlgorithmOption option;
  double seconds = 0;
  CallFeatures features;
  /// The number of timings of this algorithm with this segment size, at any message size.
  std::size_t timings = 0;
  /// The relative standard error from the uncertainty of the network's figures. It is 0 once the algorithm
  /// has a timing.
  double network_relative_error = 0;
};

/// The algorithms of one collective on one placement, with their calibrated times.
class AlgorithmComparison {
 public:
  /// The options are the algorithms that a hint at `level` may select. Pricer and calibration must outlive
  /// it.
  AlgorithmComparison(Pricer& pricer, const Calibration& calibration, const LibraryName& library,
                      Collective collective, Level level);

  const MpiLibrary& library() const { return library_; }

  /// The default is not among them.
  std::vector<AlgorithmOption>& options() { return options_; }
  Correction& correction() { return correction_; }

  Forecast forecast(const AlgorithmOption& option, std::uint64_t bytes);
  /// Fastest first, without the options whose segments are too large to split such a message.
  std::vector<Forecast> forecasts(std::uint64_t bytes);

  Estimate estimate(const Forecast& forecast) const;
  /// The standard error of the logarithm of the ratio of two times.
  double standard_error_of_difference(const Forecast& one, const Forecast& other) const;

  /// The forecast whose gain over the default is largest after one standard error is subtracted. Nothing if
  /// none then gains. `forecasts` must be fastest first.
  std::optional<Forecast> clear_winner(const std::vector<Forecast>& forecasts,
                                       const Forecast& default_forecast) const;
  /// The clear winner at this size, or else the default.
  Forecast expected(std::uint64_t bytes);

 private:
  Pricer& pricer_;
  const Calibration& calibration_;
  const MpiLibrary& library_;
  Collective collective_;
  Correction correction_;
  std::vector<AlgorithmOption> options_;
};

}  // namespace sadvise
