#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "models/statistics/interval.hpp"

namespace sadvise {

/// How one workload has fared under one kind of advice.
struct Trial {
  std::string change;
  std::size_t runs_with = 0;
  std::size_t runs_without = 0;
  /// Run time with it over run time without, with a 95% interval. Nothing until there are enough runs.
  std::optional<Interval> ratio;
  /// It clearly made the workload slower, and must not be given to it again.
  bool withdrawn = false;
};

struct TrialRun {
  /// The logarithm of its seconds, less the effect of slow hardware.
  double log_seconds = 0;
  const std::vector<std::string>* changes = nullptr;
};

/// One trial for each change among the runs of a workload, which are in order of start. Only the first few
/// runs after the change's last use count, so a withdrawal stays however many runs follow.
std::vector<Trial> evaluate_changes(std::span<const TrialRun> runs);

}  // namespace sadvise
