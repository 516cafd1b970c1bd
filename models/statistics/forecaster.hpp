#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "models/core/estimate.hpp"
#include "models/statistics/conformal.hpp"
#include "models/statistics/guesses.hpp"
#include "models/statistics/like_groups.hpp"
#include "models/statistics/workload.hpp"

namespace sadvise {

/// By run: those that bear on the forecasts after the whole log. They are the latest of all, and the last few
/// of each workload.
std::vector<bool> runs_to_learn_from(const RunLog& log);

/// By run: the `wanted` ones, and those that bear on their forecasts.
std::vector<bool> runs_to_predict_from(const RunLog& log, const LikeGroups& groups,
                                       const std::vector<bool>& wanted);

/// Predicts run times from the completed runs before them. It goes through a log as time did, and learns from
/// its own errors which guess suits each workload and how wide its intervals must be.
///
/// Like runs are those of the same workload. Without any, they are those whose names differ only in their
/// numbers. Without those, they are the user's runs of that size, if these have predicted each other well.
class Forecaster {
 public:
  Forecaster();

  /// Readies it for the log's workloads and nodes, also after the log has grown. The log must be in order of
  /// start. `node_types` is by its node index.
  void cover(const RunLog& log, const std::vector<std::string>& node_types);
  const LikeGroups& like_groups() const { return like_groups_; }

  /// Tells each run's forecast, from the runs that had ended when it started. `log_seconds_of` gives the time
  /// to learn from, or nothing to pass a run over. A later call goes on with other runs.
  void replay(const RunLog& log, const std::function<std::optional<double>(RunIndex)>& log_seconds_of,
              const ForecastListener& tell);

  /// For a run after all those. `slowdown` is the logarithm of what its hardware is expected to add.
  std::optional<RunForecast> forecast(const RunLog& log, const RunRecord& run, Estimate slowdown) const;

 private:
  friend struct StoredMembers;

  using Likeness = LikeGroups::Likeness;
  using enum LikeGroups::Likeness;
  using Groups = LikeGroups::Groups;
  static constexpr std::uint32_t none = LikeGroups::none;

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
  LikeGroups like_groups_;
  std::vector<Group> groups_;
  std::vector<EndedRun> ended_;
  /// Means over the recent runs of all groups.
  Guesses usual_losses_{};
  ConformalFactors factors_;
  float longest_log_seconds_ = 0;
};

/// Tells each run's forecast, from the times that the runs before it really took.
void forecast_runs(const RunLog& log, const std::vector<std::string>& node_types,
                   const ForecastListener& tell);

}  // namespace sadvise
