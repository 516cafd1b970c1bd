#pragma once

#include <functional>

#include "advisor/decide/algorithms/comparison.hpp"

namespace sadvise {

/// The sizes that share one choice: mostly from some size up to twice that.
struct SizeBand {
  Bounds bytes;
  /// The options that come near the default or beat it, with their mean gains over the band. The best first.
  std::vector<Prospect> prospects;
  /// The default, unless one of them is a clear gain.
  AlgorithmOption choice;
};

/// Whether an option may take the calls of a band.
using BandFilter = std::function<bool(const AlgorithmOption&, const Bounds& bytes)>;

/// Ascending bands from the least size of a call, whose edges meet every threshold of Open MPI's own choice.
/// Each spans a factor of `step`, or less where one of `further_edges` or an option's limit starts a new one.
std::vector<Bounds> band_bounds(const AlgorithmComparison& comparison, std::uint64_t step = 2,
                                std::span<const std::uint64_t> further_edges = {});

/// The bands with their prospects, and with the default as every choice.
std::vector<SizeBand> survey_bands(AlgorithmComparison& comparison, std::span<const Bounds> bounds,
                                   const BandFilter& admits);

/// The same with the choices made, for all bands together: the algorithm changes only where that pays, and
/// timings overturn the model's own choice only by a clear margin. So noise in the timings changes little.
std::vector<SizeBand> choose_by_size(AlgorithmComparison& comparison, std::span<const Bounds> bounds,
                                     const BandFilter& admits);

}  // namespace sadvise
