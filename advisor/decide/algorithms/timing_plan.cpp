#include "advisor/decide/algorithms/timing_plan.hpp"

#include <algorithm>
#include <cmath>

#include "advisor/decide/algorithms/comparison.hpp"
#include "advisor/mpi/libraries.hpp"

namespace sadvise {
namespace {

// The constants below were chosen by judgement. They decide only which cases are timed first.

constexpr std::uint64_t smallest_bytes = 256;
constexpr std::uint64_t smallest_block_bytes = 32;
constexpr std::uint64_t largest_bytes = 64U << 20U;
constexpr std::uint64_t size_step = 4;

/// The rivals of the default at one size are the fastest algorithms, up to this multiple of the best's time.
constexpr std::size_t max_rivals = 4;
constexpr double max_rival_slowdown = 3;

/// No contest may take more than this part of the budget.
constexpr double largest_share = 0.25;
/// A contest whose gains all have a smaller standard error is not held again.
constexpr double min_standard_error = 0.07;

/// The default and its rivals at one size. They are timed in turns, so that they meet the
/// same conditions, and so that no choice rests on a timing of only one side.
struct Contest {
  /// The default first, each with its own size.
  std::vector<std::pair<Forecast, std::uint64_t>> cases;
  double cost_seconds = 0;
  double possible_speedup = 1;
  /// The largest of its rivals' gains.
  double standard_error = 0;

  /// With the cost itself in place of its root, small messages would take the whole budget, although there is
  /// least to gain on them.
  double priority() const {
    return possible_speedup * standard_error * standard_error / std::sqrt(cost_seconds);
  }
};

/// The preload tells the cases of one launch apart by their sizes, so each rival's is `unit` above the last.
Contest contest_at(AlgorithmComparison& comparison, std::uint64_t bytes, std::uint64_t unit,
                   const TimingBudget& budget) {
  Contest contest{{{comparison.forecast({}, bytes), bytes}}};
  const double default_seconds = contest.cases.front().first.seconds;
  std::vector<Forecast> rivals = comparison.forecasts(bytes);
  std::ranges::stable_sort(rivals, {}, &Forecast::hoped_seconds);
  if (!rivals.empty())
    contest.possible_speedup = std::max(1.0, default_seconds / rivals.front().hoped_seconds);
  for (const Forecast& rival : rivals) {
    // Only the fastest algorithm is timed with a second segment size.
    const auto forms = std::ranges::count(contest.cases, rival.option.algorithm,
                                          [](const auto& each) { return each.first.option.algorithm; });
    const std::uint64_t own_bytes = bytes + contest.cases.size() * unit;
    if (forms < (rival.option.algorithm == rivals.front().option.algorithm ? 2 : 1) &&
        contest.cases.size() <= max_rivals && comparison.applies(rival.option, own_bytes) &&
        rival.hoped_seconds <= max_rival_slowdown * default_seconds / contest.possible_speedup)
      contest.cases.emplace_back(comparison.forecast(rival.option, own_bytes), own_bytes);
  }
  for (const auto& [forecast, size] : contest.cases)
    contest.cost_seconds += budget.calls_per_case * forecast.hoped_seconds + budget.seconds_per_case;
  return contest;
}

/// One collective's contests that could still be planned.
struct OpenContests {
  AlgorithmComparison comparison;
  std::vector<Contest> contests;

  void update_standard_errors() {
    const Correction& correction = comparison.correction();
    for (Contest& contest : contests) {
      const Correction::Point base = correction.point(contest.cases.front().first.features);
      contest.standard_error = 0;
      for (const auto& [rival, bytes] : std::span(contest.cases).subspan(1)) {
        contest.standard_error =
            std::max(contest.standard_error,
                     correction.standard_error_of_difference(correction.point(rival.features), base));
      }
    }
    std::erase_if(contests, [](const Contest& each) { return each.standard_error < min_standard_error; });
  }
};

OpenContests contests_of(AlgorithmComparison comparison, const TimingBudget& budget) {
  OpenContests open{std::move(comparison)};
  const std::uint64_t blocks =
      has_blocks(open.comparison.collective()) ? open.comparison.pricer().ranks() : 1;
  for (std::uint64_t bytes = blocks > 1 ? blocks * smallest_block_bytes : smallest_bytes;
       bytes <= largest_bytes; bytes *= size_step)
    open.contests.push_back(contest_at(open.comparison, bytes, blocks * sizeof(double), budget));
  open.update_standard_errors();
  return open;
}

}  // namespace

std::vector<Timing> plan_timings(const Network& network, const Placement& placement,
                                 const Calibration& calibration, const LibraryName& library,
                                 const TimingBudget& budget) {
  if (placement.ranks() < 2) throw Error("cannot time collectives: they need at least two ranks");
  CallPricer pricer(network, placement);
  std::vector<OpenContests> all;
  for (const Collective collective : all_collectives) {
    const std::vector<AlgorithmOption> options = preload_options(collective, pricer);
    if (!options.empty())
      all.push_back(contests_of({pricer, calibration, mpi_library(library), collective, options}, budget));
  }

  const std::vector<std::string> node_names = network.cluster.names_of(placement.nodes());
  std::vector<Timing> plan;
  for (double seconds_left = budget.seconds;;) {
    const double max_cost = std::min(seconds_left, std::max(1.0, largest_share * budget.seconds));
    OpenContests* owner = nullptr;
    const Contest* best = nullptr;
    for (OpenContests& open : all) {
      for (const Contest& each : open.contests) {
        if (each.cost_seconds > max_cost || (best != nullptr && each.priority() <= best->priority()))
          continue;
        owner = &open;
        best = &each;
      }
    }
    if (best == nullptr) return plan;

    seconds_left -= best->cost_seconds;
    for (const auto& [forecast, bytes] : best->cases) {
      plan.push_back({library, owner->comparison.collective(), std::string(forecast.option.name()),
                      pricer.nodes(), pricer.tasks_per_node(), bytes, forecast.hoped_seconds,
                      forecast.option.segment_bytes, node_names});
      owner->comparison.correction().observe_expected(forecast.features, min_timing_noise);
    }
    owner->contests.erase(owner->contests.begin() + (best - owner->contests.data()));
    owner->update_standard_errors();
  }
}

}  // namespace sadvise
