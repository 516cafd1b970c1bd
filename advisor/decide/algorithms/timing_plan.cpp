#include "advisor/decide/algorithms/timing_plan.hpp"

#include <algorithm>
#include <cmath>

#include "advisor/decide/algorithms/comparison.hpp"
#include "advisor/mpi/libraries.hpp"

namespace sadvise {
namespace {

// The constants below were chosen by judgement. They decide only which cases are timed first.

constexpr std::uint64_t smallest_bytes = 256;
constexpr std::uint64_t largest_bytes = 64U << 20U;
constexpr std::uint64_t size_step = 8;

/// No case may take more than this part of the budget.
constexpr double largest_share = 0.05;
/// A case whose log time has a smaller standard error, twice the assumed noise of a timing, is not timed
/// again.
constexpr double min_standard_error = 0.06;
/// A case's relevance falls by a factor of e for each such step in log time behind the best algorithm.
constexpr double relevance_decay = 0.5;
/// Half of the observations that a Correction keeps, which leaves room for earlier timings.
constexpr std::size_t max_cases_of_a_collective = 96;

struct TimingCase {
  Forecast forecast;
  std::uint64_t bytes = 0;
  /// How likely it is to decide a choice, times the speed-up that the choice could bring.
  double relevance = 1;
  double standard_error = 0;
};

/// One collective's cases: those that could still be timed, and the options of those already planned.
struct CollectiveCases {
  Collective collective;
  AlgorithmComparison comparison;
  std::vector<TimingCase> unplanned;
  std::vector<AlgorithmOption> planned;

  void update_standard_errors() {
    for (TimingCase& each : unplanned)
      each.standard_error =
          comparison.correction().standard_error(comparison.correction().point(each.forecast.features));
    std::erase_if(unplanned, [&](const TimingCase& each) {
      return each.standard_error < min_standard_error || planned.size() == max_cases_of_a_collective;
    });
  }

  double cost_seconds(const TimingCase& each, const TimingBudget& budget) const {
    const bool is_new = std::ranges::count(planned, each.forecast.option) == 0;
    return budget.calls_per_case * each.forecast.seconds + budget.seconds_per_case +
           (is_new ? budget.seconds_per_algorithm : 0);
  }
};

std::vector<std::uint64_t> sizes_of(Collective collective, Rank ranks) {
  if (collective == Collective::barrier) return {0};
  const std::uint64_t unit = sizeof(double) * (has_blocks(collective) ? ranks : 1);
  std::vector<std::uint64_t> sizes;
  for (std::uint64_t bytes = smallest_bytes; bytes <= largest_bytes; bytes *= size_step) {
    if (bytes >= unit) sizes.push_back(bytes / unit * unit);
  }
  return sizes;
}

CollectiveCases cases_of(CallPricer& pricer, const Calibration& calibration, const LibraryName& library,
                         Collective collective) {
  CollectiveCases cases{
      collective, AlgorithmComparison(pricer, calibration, mpi_library(library), collective,
                                      hint_options(mpi_library(library), collective, Level::fast, pricer))};
  if (cases.comparison.options().size() < 2) return cases;
  for (const std::uint64_t bytes : sizes_of(collective, pricer.ranks())) {
    const Forecast default_forecast = cases.comparison.forecast({}, bytes);
    const std::vector<Forecast> alternatives = cases.comparison.forecasts(bytes);
    const double best_seconds = alternatives.empty()
                                    ? default_forecast.seconds
                                    : std::min(default_forecast.seconds, alternatives.front().seconds);
    const double possible_speedup = default_forecast.seconds / best_seconds;
    cases.unplanned.push_back({default_forecast, bytes, possible_speedup});
    for (const Forecast& alternative : alternatives) {
      const double log_slowdown = std::log(alternative.seconds / best_seconds);
      cases.unplanned.push_back(
          {alternative, bytes, possible_speedup * std::exp(-log_slowdown / relevance_decay)});
    }
  }
  cases.update_standard_errors();
  return cases;
}

}  // namespace

std::vector<Timing> plan_timings(const Network& network, const Placement& placement,
                                 const Calibration& calibration, const LibraryName& library,
                                 const TimingBudget& budget) {
  if (placement.ranks() < 2) throw Error("cannot time collectives: they need at least two ranks");
  CallPricer pricer(network, placement, max_collective_ranks);
  std::vector<CollectiveCases> all_cases;
  all_cases.reserve(all_collectives.size());
  for (const Collective collective : all_collectives)
    all_cases.push_back(cases_of(pricer, calibration, library, collective));

  const std::vector<std::string> node_names = network.cluster.names_of(placement.nodes());
  std::vector<Timing> plan;
  for (double seconds_left = budget.seconds;;) {
    CollectiveCases* best_cases = nullptr;
    TimingCase best;
    double best_priority = 0;
    for (CollectiveCases& cases : all_cases) {
      for (const TimingCase& each : cases.unplanned) {
        const double cost = cases.cost_seconds(each, budget);
        // The square root of the cost is used. With the cost itself, small messages would take the whole
        // budget, although there is least to gain on them.
        const double priority = each.relevance * each.standard_error * each.standard_error / std::sqrt(cost);
        if (priority <= best_priority ||
            cost > std::min(seconds_left, std::max(1.0, largest_share * budget.seconds)))
          continue;
        best_cases = &cases;
        best = each;
        best_priority = priority;
      }
    }
    if (best_cases == nullptr) return plan;

    const AlgorithmOption& option = best.forecast.option;
    plan.push_back({library, best_cases->collective, std::string(option.name()), pricer.nodes(),
                    pricer.tasks_per_node(), best.bytes, best.forecast.seconds, option.segment_bytes,
                    node_names});
    seconds_left -= best_cases->cost_seconds(best, budget);
    best_cases->planned.push_back(option);
    std::erase_if(best_cases->unplanned, [&](const TimingCase& each) {
      return each.forecast.option == option && each.bytes == best.bytes;
    });
    best_cases->comparison.correction().observe_expected(best.forecast.features, 0.03);
    best_cases->update_standard_errors();
  }
}

}  // namespace sadvise
