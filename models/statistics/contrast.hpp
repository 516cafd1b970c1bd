#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "models/statistics/index_rows.hpp"
#include "models/statistics/run_log.hpp"

namespace sadvise {

/// Some of a run's neighbours that took about the same time. One name often covers several kinds of work, and
/// each gives a reference of its own.
struct Reference {
  /// The run's log time less their median.
  float offset = 0;
  /// Of all completed neighbours, in 255ths. 0 for none.
  std::uint8_t share = 0;
  /// How much they scatter, as an index into `reference_spreads`.
  std::uint8_t spread = 0;
  /// How far such references have agreed with their runs is learned for each of `reference_supports` values:
  /// one run, several on the same nodes, or several on different nodes; each started near the run or not.
  std::uint8_t support = 0;
};

/// Standard deviations of log time.
inline constexpr auto reference_spreads =
    std::to_array<float>({0.007, 0.012, 0.02, 0.03, 0.045, 0.065, 0.09, 0.13, 0.18, 0.26, 0.37, 0.55, 0.8});
inline constexpr std::size_t reference_supports = 6;

/// One run against like runs on other nodes.
struct Contrast {
  /// The largest first.
  std::array<Reference, 3> references;
  /// Below 1 in a burst of runs on the very same nodes, since those are not independent samples.
  float weight = 0;
  /// The chance that such a run times out on any node.
  float timeout_rate = 0;
  /// Its row among the like runs.
  std::uint32_t group = 0;
  /// It timed out, so the offsets are lower bounds.
  bool is_cut_short = false;
  /// Its neighbours had some of its nodes, so for those nodes it is compared with itself.
  bool has_shared_nodes = false;

  bool has_reference() const { return references[0].share > 0; }
};

/// What is known of a run before it is contrasted.
struct RunAdjustment {
  /// As in RunOutcome.
  float network_effect = 0;
  /// Slow hardware may have affected it, so it is no one's neighbour.
  bool is_tainted = false;
};

/// By run. Only the weights and the groups are set.
std::vector<Contrast> weigh_runs(const RunLog& log, const IndexRows& like_runs);

/// Sets the rest, for the groups that are `wanted`.
void contrast_runs(const RunLog& log, const IndexRows& like_runs, const std::vector<bool>& wanted,
                   const std::vector<RunAdjustment>& adjustments, std::vector<Contrast>& contrasts);

}  // namespace sadvise
