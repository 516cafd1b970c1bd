#include "advisor/decide/algorithms/library_rules.hpp"

#include <algorithm>
#include <utility>

#include "advisor/decide/algorithms/size_bands.hpp"
#include "models/core/traffic.hpp"

namespace sadvise {
namespace {

// Where one algorithm must serve all sizes, it has to be clearly faster at a typical size: the first of
// these, or else the second. At any other size it may lose a tenth of the default's time there, or a tenth of
// what it gains at the typical size. Chosen by judgement, since the program's sizes are unknown.
constexpr std::array<std::uint64_t, 2> typical_bytes{PatternTraffic{}.bytes, 4096};
constexpr double tolerated_loss = 0.1;

/// The share of time that a hint must save over all the calls in a profile. Chosen by judgement, to match the
/// least gain of any other hint.
constexpr double min_profiled_gain = 0.05;

Rule rule_from(std::uint64_t min_bytes, const AlgorithmOption& option) {
  return {min_bytes, std::string(option.name()), option.segment_bytes};
}

// An in-place call may show Open MPI a size of 0, so that size always keeps the default.
std::vector<Rule> rules_by_size(AlgorithmComparison& comparison) {
  std::vector<Rule> rules{rule_from(0, {})};
  AlgorithmOption last;
  const auto admits_all = [](const AlgorithmOption&, const Bounds&) { return true; };
  for (const SizeBand& band : choose_by_size(comparison, band_bounds(comparison), admits_all)) {
    if (band.choice != std::exchange(last, band.choice)) rules.push_back(rule_from(band.bytes.min, last));
  }
  return rules;
}

AlgorithmOption winner_for_all_sizes(AlgorithmComparison& comparison) {
  if (comparison.collective() == Collective::barrier)
    return comparison.clear_winner(comparison.forecasts(0), comparison.forecast({}, 0))
        .value_or(Forecast{})
        .option;
  std::vector<Bounds> bands = band_bounds(comparison);
  bands.pop_back();
  for (const std::uint64_t bytes : typical_bytes) {
    const std::uint64_t at_bytes = std::max(bytes, bands.front().min);
    const Forecast default_forecast = comparison.forecast({}, at_bytes);
    std::vector<Forecast> harmless = comparison.forecasts(at_bytes);
    std::erase_if(harmless, [&](const Forecast& typical) {
      const double gain_seconds = default_forecast.seconds - typical.seconds;
      return gain_seconds <= 0 || std::ranges::any_of(bands, [&](const Bounds& band) {
               const double default_seconds = comparison.forecast({}, band.min).seconds;
               return comparison.forecast(typical.option, band.min).seconds - default_seconds >
                      tolerated_loss * std::max(default_seconds, gain_seconds);
             });
    });
    if (const auto winner = comparison.clear_winner(harmless, default_forecast)) return winner->option;
  }
  return {};
}

/// The algorithm that is clearly faster at the size which takes most time, and also over all the calls
/// together. The default if there is none.
AlgorithmOption winner_for(AlgorithmComparison& comparison, const std::vector<CollectiveUse>& uses) {
  const auto seconds = [&](const AlgorithmOption& option, const CollectiveUse& use) {
    return use.calls * comparison.forecast(option, use.bytes).seconds;
  };
  const auto total = [&](const AlgorithmOption& option) {
    double sum = 0;
    for (const CollectiveUse& use : uses) sum += seconds(option, use);
    return sum;
  };
  if (std::ranges::max(uses, {}, &CollectiveUse::bytes).bytes >= max_advised_bytes) return {};
  const std::uint64_t bytes =
      std::ranges::max(uses, {}, [&](const CollectiveUse& use) { return seconds({}, use); }).bytes;
  const double to_beat = (1 - min_profiled_gain) * total({});
  std::vector<Forecast> faster = comparison.forecasts(bytes);
  std::erase_if(faster, [&](const Forecast& each) { return total(each.option) > to_beat; });
  const auto winner = comparison.clear_winner(faster, comparison.forecast({}, bytes));
  return winner ? winner->option : AlgorithmOption{};
}

}  // namespace

std::vector<Rule> choose_rules(CallPricer& pricer, const Calibration& calibration, const MpiLibrary& library,
                               Collective collective, Level level, const Profile* profile,
                               bool is_library_guessed) {
  const auto uses =
      profile != nullptr ? profile->uses_on_all_ranks(collective) : std::vector<CollectiveUse>{};
  std::vector<AlgorithmOption> options = hint_options(library, collective, level, pricer);
  std::erase_if(options, [&](const AlgorithmOption& option) {
    return is_library_guessed && !library.is_known_to_every_release(*option.algorithm);
  });
  if (options.empty() || (profile != nullptr && uses.empty())) return {rule_from(0, {})};
  AlgorithmComparison comparison(pricer, calibration, library, collective, std::move(options));
  if (library.may_vary_by_size(collective)) return rules_by_size(comparison);
  return {rule_from(0, profile != nullptr ? winner_for(comparison, uses) : winner_for_all_sizes(comparison))};
}

}  // namespace sadvise
