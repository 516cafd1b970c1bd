#include "advisor/decide/algorithms/timing_plan.hpp"

#include <algorithm>
#include <cmath>

#include "advisor/decide/algorithms/comparison.hpp"

namespace sadvise {
namespace {

constexpr std::uint64_t smallest_bytes = 256;
constexpr std::uint64_t largest_bytes = 64U << 20U;
constexpr std::uint64_t size_step = 8;

/// No case may take more than this part of the budget.
constexpr double largest_share = 0.05;
/// A case that is known this well is not worth another timing.
constexpr double least_doubt = 0.06;
/// An algorithm that is predicted this much slower than the best, as a logarithm, matters e times less.
constexpr double relevance_reach = 0.5;
/// More would crowd each other out of a Correction.
constexpr std::size_t max_cases_of_a_collective = 96;

struct Case {
  Forecast forecast;
  std::uint64_t bytes = 0;
  /// How likely it is to decide a choice, times the speed-up that is at stake in that choice.
  double relevance = 1;
  double doubt = 0;
};

/// The cases of one collective that are still to be had.
struct Field {
  Collective collective;
  AlgorithmComparison comparison;
  std::vector<Case> open;
  std::vector<AlgorithmOption> planned;

  void update_doubts() {
    for (Case& each : open) each.doubt = comparison.correction().doubt(each.forecast.features);
    std::erase_if(open, [&](const Case& each) {
      return each.doubt < least_doubt || planned.size() == max_cases_of_a_collective;
    });
  }

  double cost_seconds(const Case& each, const TimingBudget& budget) const {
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

Field field_of(Pricer& pricer, const Calibration& calibration, const LibraryName& library,
               Collective collective) {
  Field field{collective, AlgorithmComparison(pricer, calibration, library, collective, Level::fast)};
  if (field.comparison.options().size() < 2) return field;
  for (const std::uint64_t bytes : sizes_of(collective, pricer.ranks())) {
    const Forecast usual = field.comparison.forecast({}, bytes);
    const std::vector<Forecast> rivals = field.comparison.forecasts(bytes);
    const double best_seconds =
        rivals.empty() ? usual.seconds : std::min(usual.seconds, rivals.front().seconds);
    const double stake = usual.seconds / best_seconds;
    field.open.push_back({usual, bytes, stake});
    for (const Forecast& rival : rivals) {
      const double behind = std::log(rival.seconds / best_seconds);
      field.open.push_back({rival, bytes, stake * std::exp(-behind / relevance_reach)});
    }
  }
  field.update_doubts();
  return field;
}

}  // namespace

std::vector<Timing> plan_timings(const Network& network, const Placement& placement,
                                 const Calibration& calibration, const LibraryName& library,
                                 const TimingBudget& budget) {
  if (placement.ranks() < 2) throw Error("cannot time collectives: they need at least two ranks");
  Pricer pricer(network, placement);
  std::vector<Field> fields;
  fields.reserve(all_collectives.size());
  for (const Collective collective : all_collectives)
    fields.push_back(field_of(pricer, calibration, library, collective));

  const std::vector<std::string> node_names = network.cluster.names_of(placement.nodes());
  std::vector<Timing> plan;
  for (double seconds_left = budget.seconds;;) {
    Field* best_field = nullptr;
    Case best;
    double best_worth = 0;
    for (Field& field : fields) {
      for (const Case& each : field.open) {
        const double cost = field.cost_seconds(each, budget);
        // By cost alone, small messages would take the whole budget, and there is least to gain on those.
        const double worth = each.relevance * each.doubt * each.doubt / std::sqrt(cost);
        if (worth <= best_worth ||
            cost > std::min(seconds_left, std::max(1.0, largest_share * budget.seconds)))
          continue;
        best_field = &field;
        best = each;
        best_worth = worth;
      }
    }
    if (best_field == nullptr) return plan;

    const AlgorithmOption& option = best.forecast.option;
    plan.push_back({library, best_field->collective, std::string(option.name()), pricer.nodes(),
                    pricer.tasks_per_node(), best.bytes, best.forecast.seconds, option.segment_bytes,
                    node_names});
    seconds_left -= best_field->cost_seconds(best, budget);
    best_field->planned.push_back(option);
    std::erase_if(best_field->open, [&](const Case& each) {
      return each.forecast.option == option && each.bytes == best.bytes;
    });
    best_field->comparison.correction().anticipate(best.forecast.features);
    best_field->update_doubts();
  }
}

}  // namespace sadvise
