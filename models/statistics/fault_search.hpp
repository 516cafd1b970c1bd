#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "models/statistics/index_rows.hpp"
#include "models/statistics/run_log.hpp"

// The search for the few parts (nodes and switches) whose slow periods explain the slow runs.

namespace sadvise {

/// How a part may be slow: it adds about `size` to the log time of a share of its runs.
struct Severity {
  double size = 0;
  double share_of_runs = 0;

  /// The standard deviation of `size` between runs, since one fault costs some programs more than others. A
  /// quarter was chosen by judgement.
  double scale() const { return 0.25 * size; }
};

/// The severities that are tried, from healthy to worst. Chosen by judgement: the sizes rise by about 35% a
/// step, from a slowdown of 6% to one of ten times. A steady fault slows 85% of the runs, since some programs
/// do not feel it. The two entries that slow 30% stand for intermittent faults.
inline constexpr auto severities = std::to_array<Severity>({{0, 0},
                                                            {0.06, 0.85},
                                                            {0.25, 0.3},
                                                            {0.085, 0.85},
                                                            {0.115, 0.85},
                                                            {0.155, 0.85},
                                                            {0.6, 0.3},
                                                            {0.21, 0.85},
                                                            {0.28, 0.85},
                                                            {0.38, 0.85},
                                                            {0.51, 0.85},
                                                            {0.69, 0.85},
                                                            {0.93, 0.85},
                                                            {1.25, 0.85},
                                                            {1.7, 0.85},
                                                            {2.3, 0.85}});

/// For each severity, how much better it explains a run than health does, as a log-likelihood ratio.
/// It fills one cache line.
struct alignas(64) Evidence : std::array<float, severities.size()> {};

/// The hypothesis that one part was slow, with one severity, over a range of its runs.
struct FaultHypothesis {
  std::uint32_t part = 0;
  /// Positions among the part's own runs. `end` is their count if the part is still slow.
  std::size_t begin = 0;
  std::size_t end = 0;
  std::uint8_t severity = 0;
  /// Against the part being healthy, given all other accepted faults.
  double log_bayes_factor = 0;
};

struct DetectedFault {
  /// The best explanation of some slow runs, then those of the parts that shared many of them.
  std::vector<FaultHypothesis> candidates;

  const FaultHypothesis& best() const { return candidates.front(); }
};

/// A run is as slow as its worst part, so a hypothesis gains no evidence from runs that a more severe fault
/// already explains. That keeps nodes that only shared jobs with a slow node from being suspected. Runs are
/// numbered in order of start, and nodes before switches.
std::vector<DetectedFault> find_faults(const std::vector<Evidence>& evidence, const IndexRows& parts_of_run,
                                       const IndexRows& runs_of_part, std::uint32_t first_switch);

}  // namespace sadvise
