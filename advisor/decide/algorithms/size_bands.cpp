#include "advisor/decide/algorithms/size_bands.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace sadvise {
namespace {

// The constants below were chosen by judgement.

/// Options are weighed if they are hoped to take at most this multiple of the default's time, or where that
/// is not known, of the best option's.
constexpr double max_weighed_slowdown = 1.1;
constexpr double max_weighed_slowdown_of_best = 1.5;
/// Each costs time in the square of the timings.
constexpr std::size_t max_prospects = 5;

/// What a change of algorithm must bring, as a log gain over one doubling of the size.
constexpr double change_cost = 0.05;

/// The model's own choice stays while timings leave it this log gain, however unsure, or would but for their
/// scatter.
constexpr double min_held_gain = 0.05;

/// The largest size at which a band is evaluated.
std::uint64_t top_of(const Bounds& bytes) { return bytes.min < max_advised_bytes ? bytes.max : bytes.min; }

double doublings_in(const Bounds& bytes) {
  return bytes.min < max_advised_bytes ? std::log2((bytes.max + 1.0) / static_cast<double>(bytes.min)) : 1;
}

/// The fastest, and as the last the most hopeful of the others. `incumbent` is always among them.
std::vector<Forecast> contenders(std::vector<Forecast> all, double max_seconds,
                                 const AlgorithmOption& incumbent) {
  std::erase_if(all, [&](const Forecast& each) { return each.hoped_seconds > max_seconds; });
  if (all.size() <= max_prospects) return all;
  const auto last = all.begin() + max_prospects - 1;
  std::iter_swap(last, std::ranges::min_element(last, all.end(), {}, &Forecast::hoped_seconds));
  // Untimed forms of one algorithm must not crowd out one that is measured.
  const auto is_needless = [&, has_measured = false](const Forecast& each) mutable {
    if (each.option == incumbent) return false;
    return !each.timed.is_near || std::exchange(has_measured, true);
  };
  std::vector<Forecast> kept(all.begin(), last + 1);
  std::remove_copy_if(last + 1, all.end(), std::back_inserter(kept), is_needless);
  return kept;
}

SizeBand survey_band(AlgorithmComparison& comparison, const Bounds& bytes, const BandFilter& admits,
                     const AlgorithmOption& incumbent) {
  std::vector<Forecast> all;
  for (const AlgorithmOption& option : comparison.options()) {
    if (comparison.applies(option, bytes.min) && comparison.applies(option, top_of(bytes)) &&
        admits(option, bytes))
      all.push_back(comparison.forecast(option, bytes.min));
  }
  if (all.empty()) return {bytes};
  std::ranges::stable_sort(all, {}, &Forecast::seconds);

  const Forecast default_forecast = comparison.forecast({}, bytes.min);
  double max_seconds = max_weighed_slowdown * default_forecast.seconds;
  if (comparison.is_guess(default_forecast)) max_seconds = max_weighed_slowdown_of_best * all.front().seconds;
  SizeBand band{bytes,
                comparison.prospects(contenders(std::move(all), max_seconds, incumbent), default_forecast)};
  if (band.prospects.empty()) return band;

  // Programs favour the round size at the bottom. But the default may change inside the band, and an option
  // must not lose at the top.
  const double default_top_seconds = comparison.forecast({}, top_of(bytes)).seconds;
  for (Prospect& prospect : band.prospects) {
    const Forecast top = comparison.forecast(prospect.forecast.option, top_of(bytes));
    const auto over_band = [&](double bottom_gain, double top_seconds) {
      const double top_gain = std::log(default_top_seconds / top_seconds);
      return std::min(bottom_gain, top_gain < 0 ? top_gain : (bottom_gain + top_gain) / 2);
    };
    prospect.gain = over_band(prospect.gain, top.seconds);
    prospect.hoped_gain = over_band(prospect.hoped_gain, top.hoped_seconds);
  }
  std::ranges::stable_sort(band.prospects, std::greater{}, &Prospect::cautious_gain);
  return band;
}

/// An option that a band may take, and the best series of choices that ends with it.
struct Candidate {
  AlgorithmOption option;
  double worth = 0;
  /// Its index among the previous band's candidates.
  std::size_t previous = 0;
};

/// `incumbent` is what the model alone would choose.
std::vector<Candidate> candidates_of(const AlgorithmComparison& comparison, const SizeBand& band,
                                     const AlgorithmOption& incumbent) {
  const auto held =
      std::ranges::find(band.prospects, incumbent, [](const Prospect& each) { return each.forecast.option; });
  const bool holds = held != band.prospects.end() && held->gain + held->noise_margin / 2 > min_held_gain;
  std::vector<Candidate> candidates;
  if (!holds) candidates.push_back({});
  for (const Prospect& each : band.prospects) {
    bool may_take = each.is_clear();
    if (holds && may_take)
      may_take = comparison.prospects({&each.forecast, 1}, held->forecast).front().is_clear();
    if (may_take || (holds && &each == &*held))
      candidates.push_back({each.forecast.option,
                            std::max({each.cautious_gain(), each.gain / 2, 0.0}) * doublings_in(band.bytes)});
  }
  return candidates;
}

/// The series with the greatest worth less the cost of its changes, by dynamic programming.
void choose_together(std::vector<SizeBand>& bands, std::vector<std::vector<Candidate>> candidates) {
  for (std::size_t band = 1; band < bands.size(); ++band) {
    const std::vector<Candidate>& before = candidates[band - 1];
    for (Candidate& each : candidates[band]) {
      const auto worth_after = [&](const Candidate& earlier) {
        return earlier.worth - (earlier.option == each.option ? 0 : change_cost);
      };
      const auto best = std::ranges::max_element(before, {}, worth_after);
      each.previous = best - before.begin();
      each.worth += worth_after(*best);
    }
  }
  std::size_t index =
      std::ranges::max_element(candidates.back(), {}, &Candidate::worth) - candidates.back().begin();
  for (std::size_t band = bands.size(); band-- > 0;) {
    bands[band].choice = candidates[band][index].option;
    index = candidates[band][index].previous;
  }
}

std::vector<SizeBand> choose_against(AlgorithmComparison& comparison, const BandFilter& admits,
                                     std::vector<SizeBand> bands) {
  std::vector<std::vector<Candidate>> candidates;
  for (SizeBand& band : bands) {
    const AlgorithmOption incumbent = band.choice;
    band = survey_band(comparison, band.bytes, admits, incumbent);
    candidates.push_back(candidates_of(comparison, band, incumbent));
  }
  choose_together(bands, std::move(candidates));
  return bands;
}

}  // namespace

std::vector<Bounds> band_bounds(const AlgorithmComparison& comparison, std::uint64_t step,
                                std::span<const std::uint64_t> further_edges) {
  const Collective collective = comparison.collective();
  const bool by_block = has_blocks(collective) && collective != Collective::reduce_scatter;
  const std::uint64_t least_bytes = by_block ? comparison.pricer().ranks() : sizeof(std::int32_t);
  std::set<std::uint64_t> edges(further_edges.begin(), further_edges.end());
  for (std::uint64_t bytes = least_bytes; bytes < max_advised_bytes; bytes *= step) edges.insert(bytes);
  for (const AlgorithmOption& option : comparison.options()) {
    if (option.preloaded != nullptr)
      edges.insert(
          {option.preloaded->bytes.min, std::min(option.preloaded->bytes.max + 1, max_advised_bytes)});
  }
  edges.insert(max_advised_bytes);

  std::vector<Bounds> bounds;
  for (const std::uint64_t edge : edges) {
    if (edge < least_bytes) continue;
    if (!bounds.empty()) bounds.back().max = edge - 1;
    bounds.push_back({edge});
  }
  return bounds;
}

std::vector<SizeBand> survey_bands(AlgorithmComparison& comparison, std::span<const Bounds> bounds,
                                   const BandFilter& admits) {
  std::vector<SizeBand> bands;
  for (const Bounds& bytes : bounds) bands.push_back(survey_band(comparison, bytes, admits, {}));
  return bands;
}

std::vector<SizeBand> choose_by_size(AlgorithmComparison& comparison, std::span<const Bounds> bounds,
                                     const BandFilter& admits) {
  std::vector<SizeBand> bands;
  for (const Bounds& bytes : bounds) bands.push_back({bytes});
  if (!comparison.correction().empty()) {
    AlgorithmComparison model_alone = comparison.without_timings();
    bands = choose_against(model_alone, admits, std::move(bands));
  }
  return choose_against(comparison, admits, std::move(bands));
}

}  // namespace sadvise
