#include "models/statistics/trials.hpp"

#include <algorithm>
#include <map>

#include "models/statistics/sample.hpp"

namespace sadvise {
namespace {

// The constants below were chosen by judgement.

/// How many runs without the change are compared, from before and from after its last use. Only nearby runs
/// are used, since the workload itself may change over time.
constexpr std::size_t references_before = 20;
constexpr std::size_t references_after = 5;
constexpr std::size_t min_runs_on_a_side = 2;
/// A factor on run time. A smaller slowdown is not worth withdrawing advice for.
constexpr double min_harm = 1.02;
/// The least standard deviation of log time, since equal whole-second times do not prove that there is no
/// noise.
constexpr double min_deviation = 0.01;

Interval log_ratio(const std::vector<double>& with, const std::vector<double>& without) {
  const auto squares = [](const std::vector<double>& values) {
    return std::pow(mean(values).uncertainty, 2) * values.size() * (values.size() - 1);
  };
  const double freedom = with.size() + without.size() - 2;
  const double deviation = std::max(min_deviation, std::sqrt((squares(with) + squares(without)) / freedom));
  const double error = deviation * std::sqrt(1.0 / with.size() + 1.0 / without.size());
  return Interval::around(mean(with).value - mean(without).value,
                          student_t(comparison_confidence, freedom) * error);
}

Trial evaluate_change(const std::string& change, std::size_t last_use, std::span<const TrialRun> runs) {
  std::vector<double> with;
  std::vector<double> without;
  for (std::size_t index = last_use + 1; index-- > 0 && without.size() < references_before;) {
    const bool changed = std::ranges::count(*runs[index].changes, change) > 0;
    (changed ? with : without).push_back(runs[index].log_seconds);
  }
  const auto later = runs.subspan(last_use + 1);
  for (const TrialRun& run : later.first(std::min(later.size(), references_after))) {
    without.push_back(run.log_seconds);
  }

  Trial trial{change, with.size(), without.size()};
  if (std::min(with.size(), without.size()) < min_runs_on_a_side) return trial;
  trial.ratio = log_ratio(with, without).exponential();
  trial.withdrawn = trial.ratio->low > 1 && trial.ratio->value >= min_harm;
  return trial;
}

}  // namespace

std::vector<Trial> evaluate_changes(std::span<const TrialRun> runs) {
  std::map<std::string, std::size_t> last_uses;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    for (const std::string& change : *runs[index].changes) last_uses[change] = index;
  }
  std::vector<Trial> trials;
  trials.reserve(last_uses.size());
  for (const auto& [change, last_use] : last_uses) trials.push_back(evaluate_change(change, last_use, runs));
  return trials;
}

}  // namespace sadvise
