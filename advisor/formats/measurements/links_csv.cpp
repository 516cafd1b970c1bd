#include "advisor/formats/measurements/links_csv.hpp"

#include <fmt/core.h>

#include <map>

#include "advisor/formats/text/csv.hpp"
#include "models/statistics/sample.hpp"

namespace sadvise {
namespace {

constexpr std::uint64_t megabyte = 1'000'000;

struct Samples {
  std::vector<double> empty_seconds;
  std::vector<double> loaded_seconds;
};

/// The mean of the samples. The file states no measurement error, so the uncertainty is taken to be at least
/// 3%.
Estimate with_assumed_error(const std::vector<double>& seconds) {
  constexpr double relative_uncertainty = 0.03;
  const Estimate average = mean(seconds);
  return {average.value, std::max(average.uncertainty, relative_uncertainty * average.value)};
}

}  // namespace

std::vector<Observation> read_links(const TextFile& file, const Network& network) {
  std::map<std::vector<std::string>, Samples> pairs;
  for (const CsvRow& row : read_csv_table(file, {"source", "destination", "latency_us", "bandwidth_mb_s"})) {
    const std::vector<std::string> names{row.cells[0], row.cells[1]};
    if (names[0].empty() || names[1].empty()) throw error_at(file, row.line, "the row lacks a node's name");
    if (names[0] == names[1])
      throw error_at(file, row.line, fmt::format("{} is paired with itself", names[0]));
    try {
      const std::vector<NodeId> nodes = network.cluster.ids_of(names);
      network.route(nodes[0], nodes[1]);
    } catch (const Error& error) {
      throw error_at(file, row.line, error.what());
    }
    const double latency_us = number_in(file, row, 2, "latency_us");
    const double bandwidth_mb_s = number_in(file, row, 3, "bandwidth_mb_s");
    if (latency_us < 0 || latency_us > 1e7)
      throw error_at(file, row.line, "latency_us must be from 0 to 10^7");
    if (bandwidth_mb_s < 1e-3 || bandwidth_mb_s > 1e9) {
      throw error_at(file, row.line, "bandwidth_mb_s must be from 0.001 to 10^9");
    }
    Samples& samples = pairs[names];
    samples.empty_seconds.push_back(2 * latency_us * 1e-6);
    samples.loaded_seconds.push_back(samples.empty_seconds.back() + 1 / bandwidth_mb_s);
  }
  if (pairs.empty()) throw error_at(file, 1, "there is no row below the header");

  std::vector<Observation> observations;
  for (const auto& [names, samples] : pairs) {
    const Experiment experiment{ExperimentKind::round_trip, names};
    observations.push_back({experiment, 0, with_assumed_error(samples.empty_seconds)});
    observations.push_back({experiment, megabyte, with_assumed_error(samples.loaded_seconds)});
  }
  return observations;
}

}  // namespace sadvise
