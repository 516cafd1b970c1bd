#pragma once

#include <functional>
#include <optional>
#include <unordered_map>
#include <vector>

#include "models/core/estimate.hpp"
#include "models/statistics/conformal.hpp"
#include "models/statistics/guesses.hpp"
#include "models/statistics/workload.hpp"

namespace sadvise {

/// Predicts run times from the completed runs before them. It goes through a log as time did, and learns from
/// its own errors which guess suits each workload and how wide its intervals must be.
///
/// Like runs are those of the same workload. Without any, they are those whose names differ only in their
/// numbers. Without those, they are the user's runs of that size, if these have predicted each other well.
class Forecaster {
 public:
  /// The log must be in order of start. `node_types` is by its node index.
  Forecaster(const RunLog& log, const std::vector<std::string>& node_types);

  /// Tells each run's forecast, from the runs that had ended when it started. `log_seconds_of` gives the time
  /// to learn from, or nothing to pass a run over. Call it once, with the constructor's log.
  void replay(const RunLog& log, const std::function<std::optional<double>(RunIndex)>& log_seconds_of,
              const ForecastListener& tell);

  /// For a run after all those. `slowdown` is the logarithm of what its hardware is expected to add.
  std::optional<RunForecast> forecast(const RunLog& log, const RunRecord& run, Estimate slowdown) const;

 private:
  /// From the most alike to the least.
  enum Likeness : std::uint8_t { same_name, same_pattern, same_size, likenesses };
  static constexpr std::uint32_t none = -1;
  using Groups = std::array<std::uint32_t, likenesses>;

  struct Group {
    /// The run that ended last, as an index into `ended_`.
    std::uint32_t latest = none;
    /// Sums over its recent runs.
    Guesses losses{};
    float judged_runs = 0;
  };

  struct EndedRun {
    PastRun run;
    /// The run that ended before it in each of its groups.
    Groups earlier{};
  };

  /// A forecast, with what is needed to learn from its outcome.
  struct Attempt {
    Likeness likeness = same_name;
    Guesses guesses{};
    float guess = 0;
    Scatter scale;
    std::size_t error_class = 0;
    /// Nothing if its like runs have not predicted each other well enough.
    std::optional<RunForecast> forecast;
  };

  Circumstances circumstances_of(std::uint32_t partition, std::span<const std::uint32_t> nodes,
                                 double time_limit_seconds) const;
  std::optional<Attempt> attempt(const Groups& groups, const Circumstances& next,
                                 Estimate slowdown = {}) const;
  void learn(const Groups& groups, const PastRun& run, const std::optional<Attempt>& made);

  std::vector<std::uint32_t> type_of_node_;
  /// By named workload. Its own group has its index, and the others follow those.
  std::vector<Groups> groups_of_workload_;
  /// By the hash of a pattern's or a size's key.
  std::unordered_map<std::size_t, std::uint32_t> wider_groups_;
  std::vector<Group> groups_;
  std::vector<EndedRun> ended_;
  /// Means over the recent runs of all groups.
  Guesses usual_losses_{};
  ConformalFactors factors_;
  float longest_log_seconds_ = 0;
};

}  // namespace sadvise
