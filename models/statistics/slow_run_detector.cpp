#include "models/statistics/slow_run_detector.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "models/statistics/sample.hpp"

namespace sadvise {
namespace {

// All chosen by judgement.

/// A slow node is taken to show in this share of its runs.
constexpr double showing_share = 0.9;
/// Without other nodes to go by, one run in this many is taken to seem slow by chance.
constexpr double prior_runs = 10;
/// The expected number of false alarms over all nodes and runs is at most this.
constexpr double false_alarms = 0.05;
constexpr double min_likelihood_ratio = 1000;
constexpr std::size_t min_slow_observations = 3;
/// Each slow run of a user in the same setting counts this much of the one before.
constexpr double repeat_weight = 0.7;
/// The sum stops this far above its threshold, so that a handful of sound runs ends even an old fault.
constexpr double max_surplus = 4;
/// The log-likelihood ratio that must be left without the user who contributes most.
constexpr double min_from_other_users = 2;

/// The runs since the sum last left 0.
class Excursion {
 public:
  explicit Excursion(const SlowRunDetector& detector)
      : observations_(static_cast<double>(detector.observations)),
        threshold_(std::log(std::max(min_likelihood_ratio, observations_ / false_alarms))),
        has_one_user_(detector.has_one_user) {}

  void add(const NodeObservation& run) {
    const double chance = std::min(run.chance, showing_share);
    double log_ratio = std::log((1 - showing_share) / (1 - chance));
    if (run.slowdown) {
      log_ratio =
          std::log(showing_share / chance) * std::pow(repeat_weight, repeats_[{run.user, run.setting}]++);
      if (slowdowns_.empty()) period_.since = run.started_at;
      slowdowns_.push_back(*run.slowdown);
      period_.runs = runs_ + 1;
      period_.cleared_at.reset();
      has_direct_run_ = has_direct_run_ || run.is_direct;
    } else if (!period_.cleared_at) {
      period_.cleared_at = run.started_at;
    }
    ++runs_;
    by_user_[run.user] += log_ratio;
    sum_ = std::min(sum_ + log_ratio, threshold_ + max_surplus);
    if (sum_ >= threshold_ && slowdowns_.size() >= min_slow_observations && has_direct_run_ &&
        is_corroborated())
      peak_ = std::max(peak_, sum_);
  }

  bool has_ended() const { return sum_ <= 0; }
  bool is_fault() const { return peak_ > 0; }

  SlowRuns period() const {
    SlowRuns period = period_;
    period.slowdown = median(slowdowns_);
    period.slow_runs = slowdowns_.size();
    period.probability = 1 / (1 + observations_ * std::exp(-peak_));
    if (!has_ended()) period.cleared_at.reset();
    return period;
  }

 private:
  bool is_corroborated() const {
    double total = 0;
    for (const auto& [user, log_ratio] : by_user_) total += log_ratio;
    const auto& [user, own] =
        *std::ranges::max_element(by_user_, {}, [](const auto& each) { return each.second; });
    return has_one_user_ || user == "root" || total - own >= min_from_other_users;
  }

  double observations_;
  double threshold_;
  bool has_one_user_;
  double sum_ = 0;
  /// The highest sum at which it counted as a fault.
  double peak_ = 0;
  std::size_t runs_ = 0;
  bool has_direct_run_ = false;
  SlowRuns period_;
  std::vector<double> slowdowns_;
  std::map<std::pair<std::string_view, std::size_t>, int> repeats_;
  std::map<std::string_view, double> by_user_;
};

/// A period that lasts beyond the runs is given `ended_at`.
void add_periods(const SlowRunDetector& detector, std::span<const NodeObservation> runs,
                 std::optional<UnixTime> ended_at, std::vector<SlowRuns>& periods) {
  for (std::size_t next = 0; next < runs.size();) {
    const std::size_t first = next;
    Excursion excursion(detector);
    do excursion.add(runs[next++]);
    while (next < runs.size() && !excursion.has_ended());
    if (!excursion.is_fault()) continue;
    SlowRuns& period = periods.emplace_back(excursion.period());
    if (first > 0) period.last_good_at = runs[first - 1].started_at;
    if (!period.cleared_at) period.cleared_at = ended_at;
  }
}

}  // namespace

double chance_of_slow_run(std::size_t slow, std::size_t all) {
  return (static_cast<double>(slow) + 1) / (static_cast<double>(all) + prior_runs);
}

std::vector<SlowRuns> SlowRunDetector::find_periods(std::span<const NodeObservation> runs,
                                                    std::optional<UnixTime> reset_at) const {
  const std::size_t before_reset =
      reset_at ? std::ranges::upper_bound(runs, *reset_at, {}, &NodeObservation::started_at) - runs.begin()
               : 0;
  std::vector<SlowRuns> periods;
  add_periods(*this, runs.first(before_reset), reset_at, periods);
  add_periods(*this, runs.subspan(before_reset), std::nullopt, periods);
  return periods;
}

}  // namespace sadvise
