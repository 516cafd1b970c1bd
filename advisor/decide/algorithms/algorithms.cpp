#include "advisor/decide/algorithms/algorithms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "advisor/decide/algorithms/call_rules.hpp"
#include "models/core/plural.hpp"

namespace sadvise {
namespace {

constexpr std::size_t runners_up_of_a_range = 3;

/// Explains one collective's choices.
class Explainer {
 public:
  Explainer(AlgorithmComparison& comparison, const AlgorithmQuery& query)
      : comparison_(comparison), query_(query) {}

  AlgorithmChoice explain(const CallChoice& choice, std::uint64_t min_bytes, std::uint64_t at_bytes) {
    const Forecast default_forecast = comparison_.forecast({}, at_bytes);
    const Forecast chosen = comparison_.forecast(choice.first_used(), at_bytes);
    AlgorithmChoice result{.collective = comparison_.collective(),
                           .min_bytes = min_bytes,
                           .algorithm = shown_name(chosen.option),
                           .segment_bytes = chosen.option.segment_bytes,
                           .at_bytes = at_bytes,
                           .predicted_seconds = comparison_.estimate(chosen),
                           .default_seconds = comparison_.estimate(default_forecast),
                           .default_is = std::string(default_forecast.features.algorithm->name)};
    for (const AlgorithmOption& option : choice.candidates) {
      if (option != chosen.option) result.on_trial.push_back(shown_name(option));
    }

    const std::vector<Forecast> at_fast = comparison_.forecasts(at_bytes);
    std::vector<Forecast> admitted = at_fast;
    std::erase_if(admitted, [&](const Forecast& each) {
      return !level_admits(comparison_, usual_operands(result.collective), query_.level, each.option,
                           choice.bytes);
    });
    if (!chosen.option.is_default()) {
      result.reason = {ReasonCode::clear_gain, evidence_for(chosen, default_forecast)};
    } else if (admitted.empty()) {
      result.reason = why_none_competes(at_bytes, !at_fast.empty());
    } else {
      result.reason = why_default(admitted, default_forecast);
    }
    if (chosen.option.is_default() && !result.on_trial.empty())
      result.reason.text += fmt::format("; a job tries {}", fmt::join(result.on_trial, ", "));
    // A prediction does not depend on the level, so those of the level fast are true at exact too.
    add_runners_up(result, admitted.empty() ? at_fast : admitted);
    return result;
  }

 private:
  std::string shown_name(const AlgorithmOption& option) const {
    return std::string(option.name_beside(comparison_.library()));
  }

  std::string evidence_for(const Forecast& alternative, const Forecast& default_forecast) const {
    const Prospect prospect = comparison_.prospects({&alternative, 1}, default_forecast).front();
    const std::size_t timings = alternative.timed.count;
    return fmt::format(
        "{} is predicted {:.2f} times as fast as the default, give or take {:.0f}%, {}",
        shown_name(alternative.option), std::exp(prospect.gain), 100 * prospect.standard_error,
        timings == 0 ? "with no timing of it" : fmt::format("from {} of its timings", timings));
  }

  Reason why_none_competes(std::uint64_t bytes, bool has_options_at_fast) const {
    if (has_options_at_fast)
      return {ReasonCode::no_safe_algorithm, "no other algorithm is sure to round alike; see --level fast"};
    if (comparison_.pricer().nodes() < 2)
      return {ReasonCode::one_node, "calls inside one node are left to the library"};
    if (bytes >= max_advised_bytes) return ReasonCode::too_large;
    return {ReasonCode::no_safe_algorithm, "the preload has no other algorithm for such a call"};
  }

  Reason why_default(const std::vector<Forecast>& admitted, const Forecast& default_forecast) const {
    if (comparison_.is_guess(default_forecast))
      return {ReasonCode::within_margin, "the default's time is only a guess"};
    if (admitted.front().seconds >= 0.995 * default_forecast.seconds) return ReasonCode::default_is_best;
    const std::string evidence = evidence_for(admitted.front(), default_forecast);
    if (!comparison_.clear_winner(admitted, default_forecast))
      return {ReasonCode::within_margin, "the gain is too small or unsure: " + evidence};
    return {ReasonCode::loses_at_other_sizes,
            "it does not pay at the sizes around this one, although " + evidence};
  }

  void add_runners_up(AlgorithmChoice& choice, const std::vector<Forecast>& forecasts) const {
    for (const Forecast& each : forecasts) {
      if (!query_.bytes && choice.runners_up.size() == runners_up_of_a_range) break;
      const std::string name = shown_name(each.option);
      if (name == choice.algorithm || std::ranges::count(choice.runners_up, name, &RunnerUp::algorithm) > 0)
        continue;
      choice.runners_up.push_back(
          {name, each.option.segment_bytes, comparison_.estimate(each), each.timed.count});
    }
  }

  AlgorithmComparison& comparison_;
  const AlgorithmQuery& query_;
};

void append_choices(std::vector<AlgorithmChoice>& all, AlgorithmComparison& comparison,
                    const AlgorithmQuery& query) {
  Explainer explainer(comparison, query);
  if (comparison.collective() == Collective::barrier)
    return all.push_back(explainer.explain({}, query.bytes.value_or(0), 0));

  const std::vector<CallChoice> bands =
      choose_calls(comparison, usual_operands(comparison.collective()), query.level);
  if (query.bytes) {
    const auto band = std::ranges::find_if(
        bands, [&](const CallChoice& each) { return each.bytes.contains(*query.bytes); });
    return all.push_back(
        explainer.explain(band != bands.end() ? *band : CallChoice{}, *query.bytes, *query.bytes));
  }
  // The sizes below the first band are left to the library.
  if (!bands.front().first_used().is_default()) all.push_back(explainer.explain({}, 0, 0));
  for (std::size_t index = 0; index < bands.size(); ++index) {
    const CallChoice& band = bands[index];
    if (index > 0 && band.first_used() == bands[index - 1].first_used()) continue;
    all.push_back(explainer.explain(band, index == 0 && band.first_used().is_default() ? 0 : band.bytes.min,
                                    band.bytes.min));
  }
}

void check_names(const AlgorithmQuery& query, const MpiLibrary& library) {
  for (const std::string& name : query.only) {
    if (name == default_algorithm) continue;
    const auto has_it = [&](Collective collective) {
      return library.find_algorithm(collective, name) != nullptr ||
             find_preload_algorithm(collective, name) != nullptr;
    };
    if (query.collective) {
      parse_any_algorithm(library, *query.collective, name);
    } else if (std::ranges::none_of(all_collectives, has_it)) {
      throw Error(fmt::format("{} has no algorithm '{}'", query.library, name));
    }
  }
}

/// A name of the library's stands for the preload's mirror of that algorithm.
bool is_named_in(const std::vector<std::string>& names, const AlgorithmOption& option,
                 const MpiLibrary& library) {
  return std::ranges::any_of(names, [&](const std::string& name) {
    const Collective collective = option.algorithm->collective;
    return library.find_algorithm(collective, name) != nullptr
               ? name == option.name_beside(library)
               : find_preload_algorithm(collective, name) == option.preloaded;
  });
}

}  // namespace

std::vector<AlgorithmChoice> choose_algorithms(const Network& network, const Placement& placement,
                                               const Calibration& calibration, const AlgorithmQuery& query) {
  if (placement.ranks() < 2 || placement.ranks() > max_collective_ranks) {
    throw Error(fmt::format("cannot choose algorithms for {}: there must be 2 to {}",
                            quantity(placement.ranks(), "rank"), max_collective_ranks));
  }
  const MpiLibrary& library = mpi_library(query.library);
  check_names(query, library);
  CallPricer pricer(network, placement);
  std::vector<AlgorithmChoice> choices;
  for (const Collective collective : all_collectives) {
    if (query.collective.value_or(collective) != collective) continue;
    std::vector<AlgorithmOption> options = preload_options(collective, pricer);
    std::erase_if(options, [&](const AlgorithmOption& option) {
      return !query.only.empty() && !is_named_in(query.only, option, library);
    });
    AlgorithmComparison comparison(pricer, calibration, library, collective, std::move(options));
    append_choices(choices, comparison, query);
  }
  return choices;
}

}  // namespace sadvise
