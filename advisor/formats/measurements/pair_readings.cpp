#include "advisor/formats/measurements/pair_readings.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <tuple>

#include "advisor/formats/text/text.hpp"
#include "models/statistics/sample.hpp"

namespace sadvise {
namespace {

constexpr std::uint64_t megabyte = 1'000'000;
/// A rate below this, a kilobyte a second, is no transfer.
constexpr double least_mb_s = 1e-3;

/// The mean of the samples. A file states no measurement error, so the uncertainty is taken to be at least
/// 3%.
Estimate with_assumed_error(const std::vector<double>& seconds) {
  constexpr double relative_uncertainty = 0.03;
  const Estimate average = mean(seconds);
  return {average.value, std::max(average.uncertainty, relative_uncertainty * average.value)};
}

void append_observations(std::span<const PairReading> of_one_pair, std::vector<Observation>& observations) {
  std::vector<double> empty_seconds;
  std::vector<double> megabyte_seconds;
  for (const PairReading& reading : of_one_pair) {
    const double latency_us = reading.latency_us.value_or(0);
    const double mb_s = reading.bandwidth_mb_s.value_or(0);
    if (std::isfinite(latency_us) && latency_us > 0) empty_seconds.push_back(2e-6 * latency_us);
    if (std::isfinite(mb_s) && mb_s >= least_mb_s) megabyte_seconds.push_back(1 / mb_s);
  }
  Experiment experiment{ExperimentKind::round_trip,
                        {of_one_pair.front().source, of_one_pair.front().destination}};
  const Estimate empty = empty_seconds.empty() ? Estimate{} : with_assumed_error(empty_seconds);
  if (!empty_seconds.empty()) observations.push_back({experiment, 0, empty});
  if (!megabyte_seconds.empty()) {
    const Estimate transfer = with_assumed_error(megabyte_seconds);
    observations.push_back(
        {std::move(experiment), megabyte, {empty.value + transfer.value, transfer.uncertainty}});
  } else if (empty_seconds.empty()) {
    observations.push_back({{ExperimentKind::dead_pair, std::move(experiment.nodes)}});
  }
}

}  // namespace

std::vector<Observation> observations_of(std::vector<PairReading> readings) {
  const auto pair = [](const PairReading& each) { return std::tie(each.source, each.destination); };
  std::ranges::stable_sort(readings, {}, pair);
  std::vector<Observation> observations;
  observations.reserve(2 * readings.size());
  for (auto first = readings.begin(); first != readings.end();) {
    const auto end = std::find_if(first, readings.end(),
                                  [&](const PairReading& each) { return pair(each) != pair(*first); });
    append_observations({first, end}, observations);
    first = end;
  }
  return observations;
}

bool means_no_result(std::string_view cell) {
  const std::string word = lower_case(trimmed(cell));
  if (parse_number(word) == -1) return true;
  const std::size_t sign = word.starts_with('-') || word.starts_with('+') ? 1 : 0;
  return is_one_of(
      std::string_view(word).substr(sign),
      {"",        "-",         "\u2013",  "?",      "nan",     "inf",   "infinity", "na",   "n/a",
       "<na>",    "#n/a",      "#div/0!", "#num!",  "#value!", "null",  "none",     "nil",  "\\n",
       "timeout", "timed out", "fail",    "failed", "err",     "error", "dead",     "down", "unreachable"});
}

}  // namespace sadvise
