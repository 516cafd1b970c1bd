#include "advisor/decide/algorithms/algorithms.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "advisor/decide/algorithms/comparison.hpp"
#include "models/core/plural.hpp"
#include "models/core/traffic.hpp"

namespace sadvise {
namespace {

/// From this size on the default stays: byte counts overflow an int, and only the library's default
/// algorithms are well tested there.
constexpr std::uint64_t max_hinted_bytes = std::uint64_t{1} << 31U;

// Where one algorithm must serve all sizes, it has to be clearly faster at a typical size: the first of
// these, or else the second. At any other size it may lose a tenth of the default's time there, or a tenth of
// what it gains at the typical size. Chosen by judgement, since the program's sizes are unknown.
constexpr std::array<std::uint64_t, 2> typical_bytes{PatternTraffic{}.bytes, 4096};
constexpr double tolerated_loss = 0.1;

/// The share of time that a hint must save over all the calls in a profile. Chosen by judgement, to match the
/// least gain of any other hint.
constexpr double min_profiled_gain = 0.05;

constexpr std::size_t runners_up_of_a_range = 3;

struct Range {
  std::uint64_t min_bytes = 0;
  AlgorithmOption option;
  std::uint64_t at_bytes = 0;
};

/// Doubling sizes that meet every threshold of Open MPI's own choice, which counts blocks where it can.
std::vector<std::uint64_t> doubling_sizes(Collective collective, Rank ranks) {
  if (collective == Collective::barrier) return {0};
  const bool by_block = has_blocks(collective) && collective != Collective::reduce_scatter;
  std::vector<std::uint64_t> sizes;
  for (std::uint64_t bytes = by_block ? ranks : 1; bytes < max_hinted_bytes; bytes *= 2)
    sizes.push_back(bytes);
  return sizes;
}

AlgorithmOption winner_at(AlgorithmComparison& comparison, std::uint64_t bytes) {
  if (bytes == 0 || bytes >= max_hinted_bytes) return {};
  return comparison.expected(bytes).option;
}

// An in-place call may show Open MPI a size of 0, so that size always keeps the default.
std::vector<Range> ranges_by_size(AlgorithmComparison& comparison, const std::vector<std::uint64_t>& sizes) {
  std::vector<Range> ranges{{0, {}, sizes.front()}};
  for (const std::uint64_t bytes : sizes) {
    AlgorithmOption winner = winner_at(comparison, bytes);
    const std::uint64_t last_bytes = 2 * bytes - 1;
    if (!winner.is_default() &&
        comparison.forecast(winner, last_bytes).seconds > comparison.forecast({}, last_bytes).seconds)
      winner = {};
    if (winner != ranges.back().option) ranges.push_back({bytes, winner, bytes});
  }
  if (!ranges.back().option.is_default()) ranges.push_back({max_hinted_bytes, {}, max_hinted_bytes});
  return ranges;
}

Range one_range(AlgorithmComparison& comparison, const std::vector<std::uint64_t>& sizes,
                std::uint64_t target_bytes) {
  const std::uint64_t at_bytes = std::clamp(target_bytes, sizes.front(), sizes.back());
  const Forecast default_forecast = comparison.forecast({}, at_bytes);
  std::vector<Forecast> harmless = comparison.forecasts(at_bytes);
  std::erase_if(harmless, [&](const Forecast& typical) {
    const double gain_seconds = default_forecast.seconds - typical.seconds;
    return gain_seconds <= 0 || std::ranges::any_of(sizes, [&](std::uint64_t bytes) {
             const double default_seconds = comparison.forecast({}, bytes).seconds;
             return comparison.forecast(typical.option, bytes).seconds - default_seconds >
                    tolerated_loss * std::max(default_seconds, gain_seconds);
           });
  });
  const auto winner = comparison.clear_winner(harmless, default_forecast);
  return {0, winner ? winner->option : AlgorithmOption{}, at_bytes};
}

Range one_range(AlgorithmComparison& comparison, const std::vector<std::uint64_t>& sizes) {
  const Range large = one_range(comparison, sizes, typical_bytes[0]);
  if (!large.option.is_default()) return large;
  const Range small = one_range(comparison, sizes, typical_bytes[1]);
  return small.option.is_default() ? large : small;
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
  if (std::ranges::max(uses, {}, &CollectiveUse::bytes).bytes >= max_hinted_bytes) return {};
  const std::uint64_t bytes =
      std::ranges::max(uses, {}, [&](const CollectiveUse& use) { return seconds({}, use); }).bytes;
  const double to_beat = (1 - min_profiled_gain) * total({});
  std::vector<Forecast> faster = comparison.forecasts(bytes);
  std::erase_if(faster, [&](const Forecast& each) { return total(each.option) > to_beat; });
  const auto winner = comparison.clear_winner(faster, comparison.forecast({}, bytes));
  return winner ? winner->option : AlgorithmOption{};
}

std::vector<Range> ranges_of(AlgorithmComparison& comparison, Rank ranks, Collective collective,
                             const AlgorithmQuery& query) {
  const std::vector<std::uint64_t> sizes = doubling_sizes(collective, ranks);
  const bool by_size = comparison.library().may_vary_by_size(collective);
  if (query.bytes) {
    const AlgorithmOption winner =
        by_size ? winner_at(comparison, *query.bytes) : one_range(comparison, sizes).option;
    return {{*query.bytes, winner, collective == Collective::barrier ? 0 : *query.bytes}};
  }
  if (!by_size || comparison.options().empty()) return {one_range(comparison, sizes)};
  return ranges_by_size(comparison, sizes);
}

std::string evidence_for(AlgorithmComparison& comparison, const Forecast& alternative,
                         const Forecast& default_forecast) {
  return fmt::format("{} is predicted {:.2f} times as fast as the default, give or take {:.0f}%, {}",
                     alternative.option.name(), default_forecast.seconds / alternative.seconds,
                     100 * comparison.standard_error_of_difference(alternative, default_forecast),
                     alternative.timings == 0 ? "with no timing of it"
                                              : fmt::format("from {} of its timings", alternative.timings));
}

Reason reason_for(AlgorithmComparison& comparison, const Forecast& chosen, const Forecast& default_forecast,
                  const std::vector<Forecast>& all, bool by_size) {
  if (!chosen.option.is_default()) {
    const std::string evidence = evidence_for(comparison, chosen, default_forecast);
    if (by_size) return {ReasonCode::clear_gain, evidence};
    return {ReasonCode::one_for_all_sizes, "one algorithm must serve all sizes; at this one, " + evidence};
  }
  if (all.empty()) return ReasonCode::no_safe_algorithm;
  if (all.front().seconds >= 0.995 * default_forecast.seconds) return ReasonCode::default_is_best;
  const std::string evidence = evidence_for(comparison, all.front(), default_forecast);
  if (!comparison.clear_winner(all, default_forecast))
    return {ReasonCode::within_margin, "the gain is too small or unsure: " + evidence};
  return {ReasonCode::loses_at_other_sizes,
          "a hint would also hold for sizes where it does not pay, although " + evidence};
}

void add_runners_up(AlgorithmChoice& choice, AlgorithmComparison& comparison,
                    const std::vector<Forecast>& all, const AlgorithmQuery& query) {
  for (const Forecast& each : all) {
    if (!query.bytes && choice.runners_up.size() == runners_up_of_a_range) break;
    const std::string name(each.option.name());
    if (name == choice.algorithm || std::ranges::count(choice.runners_up, name, &RunnerUp::algorithm) > 0)
      continue;
    choice.runners_up.push_back({name, each.option.segment_bytes, comparison.estimate(each), each.timings});
  }
}

/// A prediction does not depend on the level, so those of the level fast are true at exact too.
void add_fast_alternatives(AlgorithmChoice& choice, AlgorithmComparison at_fast,
                           const AlgorithmQuery& query) {
  add_runners_up(choice, at_fast, at_fast.forecasts(choice.at_bytes), query);
  if (!choice.runners_up.empty()) choice.reason.text = "the level exact keeps the default; see --level fast";
}

AlgorithmChoice explain(AlgorithmComparison& comparison, const Range& range, Collective collective,
                        const AlgorithmQuery& query) {
  const Forecast default_forecast = comparison.forecast({}, range.at_bytes);
  const Forecast chosen = comparison.forecast(range.option, range.at_bytes);
  const std::vector<Forecast> all = comparison.forecasts(range.at_bytes);
  AlgorithmChoice choice{.collective = collective,
                         .min_bytes = range.min_bytes,
                         .algorithm = std::string(range.option.name()),
                         .segment_bytes = range.option.segment_bytes,
                         .at_bytes = range.at_bytes,
                         .predicted_seconds = comparison.estimate(chosen),
                         .default_seconds = comparison.estimate(default_forecast),
                         .default_is = std::string(default_forecast.features.algorithm->name),
                         .reason = reason_for(comparison, chosen, default_forecast, all,
                                              comparison.library().may_vary_by_size(collective))};
  if (range.at_bytes >= max_hinted_bytes && range.option.is_default()) choice.reason = ReasonCode::too_large;
  add_runners_up(choice, comparison, all, query);
  return choice;
}

void check_names(const AlgorithmQuery& query) {
  const MpiLibrary& library = mpi_library(query.library);
  for (const std::string& name : query.only) {
    if (name == default_algorithm) continue;
    if (query.collective) {
      library.parse_algorithm(*query.collective, name);
    } else if (std::ranges::count(library.algorithms(), name, &Algorithm::name) == 0) {
      throw Error(fmt::format("{} has no algorithm '{}'", query.library, name));
    }
  }
}

}  // namespace

std::vector<AlgorithmChoice> choose_algorithms(const Network& network, const Placement& placement,
                                               const Calibration& calibration, const AlgorithmQuery& query) {
  if (placement.ranks() < 2 || placement.ranks() > max_collective_ranks) {
    throw Error(fmt::format("cannot choose algorithms for {}: there must be 2 to {}",
                            quantity(placement.ranks(), "rank"), max_collective_ranks));
  }
  check_names(query);
  Pricer pricer(network, placement);
  std::vector<AlgorithmChoice> choices;
  for (const Collective collective : all_collectives) {
    if (query.collective.value_or(collective) != collective) continue;
    const auto comparison_at = [&](Level level) {
      AlgorithmComparison result(pricer, calibration, query.library, collective, level);
      std::erase_if(result.options(), [&](const AlgorithmOption& option) {
        return !query.only.empty() && std::ranges::count(query.only, option.name()) == 0;
      });
      return result;
    };
    AlgorithmComparison comparison = comparison_at(query.level);
    for (const Range& range : ranges_of(comparison, pricer.ranks(), collective, query)) {
      AlgorithmChoice& choice = choices.emplace_back(explain(comparison, range, collective, query));
      if (query.lists_fast_alternatives && choice.reason.code == ReasonCode::no_safe_algorithm)
        add_fast_alternatives(choice, comparison_at(Level::fast), query);
    }
    if (const auto reason = comparison.library().ignores_hints(collective, pricer.ranks(), pricer.nodes())) {
      choices.back().default_is = name_of(reason->code);  // which names the component that takes over
      choices.back().reason = *reason;
    }
  }
  return choices;
}

std::vector<Rule> choose_rules(Pricer& pricer, const Calibration& calibration, const LibraryName& library,
                               Collective collective, Level level, const Profile* profile,
                               bool is_library_guessed) {
  const auto uses =
      profile != nullptr ? profile->uses_on_all_ranks(collective) : std::vector<CollectiveUse>{};
  if (profile != nullptr && uses.empty()) return {{0, std::string(default_algorithm)}};
  AlgorithmComparison comparison(pricer, calibration, library, collective, level);
  std::erase_if(comparison.options(), [&](const AlgorithmOption& option) {
    return is_library_guessed && !comparison.library().is_known_to_every_release(*option.algorithm);
  });
  if (comparison.options().empty()) return {{0, std::string(default_algorithm)}};
  if (profile != nullptr && !comparison.library().may_vary_by_size(collective)) {
    const AlgorithmOption winner = winner_for(comparison, uses);
    return {{0, std::string(winner.name()), winner.segment_bytes}};
  }
  std::vector<Rule> rules;
  for (const Range& range : ranges_of(comparison, pricer.ranks(), collective, {library, level}))
    rules.push_back({range.min_bytes, std::string(range.option.name()), range.option.segment_bytes});
  return rules;
}

}  // namespace sadvise
