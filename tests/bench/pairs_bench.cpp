// Faults planted in real all-pairs measurements, in one node at a time, with all nodes taken to be on one
// switch. The baseline accuses a node whose mean latency or bandwidth is three standard deviations from the
// others'.

#include <fmt/core.h>

#include <cmath>
#include <map>
#include <set>

#include "advisor/formats/measurements/pair_readings.hpp"
#include "advisor/formats/text/csv.hpp"
#include "models/network/fit/lmo.hpp"
#include "models/statistics/sample.hpp"
#include "tests/support/clusters.hpp"

namespace sadvise {
namespace {

using Names = std::set<std::string>;
using Pairs = std::vector<PairReading>;

struct Plant {
  const char* name;
  double latency_factor;
  double bandwidth_factor;
};

Pairs read_pairs(const std::filesystem::path& path) {
  const TextFile file = read_text_file(path);
  Pairs pairs;
  for (const CsvRow& row : read_csv_table(file, {"source", "destination", "latency_us", "bandwidth_mb_s"}))
    pairs.push_back({row.cells[0], row.cells[1], parse_number(row.cells[2]), parse_number(row.cells[3])});
  return pairs;
}

Names accused_by_fit(const Names& nodes, const Pairs& pairs) {
  Topology topology{{nodes.begin(), nodes.end()}, {"switch"}};
  for (NodeId node = 0; node < nodes.size(); ++node) topology.cables.push_back({{true, node}, 0});
  Network network = Network::from_topology(topology);
  const Survey survey{Source::imported, 1, observations_of(pairs)};
  Names accused;
  for (const Finding& finding : fit_lmo(network, {&survey, 1})) accused.insert(finding.name);
  return accused;
}

Names accused_by_baseline(const Names& nodes, const Pairs& pairs) {
  Names accused;
  for (const auto& [figure, sign] :
       {std::pair{&PairReading::latency_us, 1}, {&PairReading::bandwidth_mb_s, -1}}) {
    std::map<std::string, double> sums;
    for (const PairReading& pair : pairs) {
      for (const std::string& node : {pair.source, pair.destination})
        sums[node] += sign * (pair.*figure).value();
    }
    std::vector<double> all;
    all.reserve(sums.size());
    for (const auto& [node, sum] : sums) all.push_back(sum);
    const Estimate average = mean(all);
    const double deviation = average.uncertainty * std::sqrt(static_cast<double>(nodes.size()));
    for (const auto& [node, sum] : sums) {
      if (sum > average.value + 3 * deviation) accused.insert(node);
    }
  }
  return accused;
}

Pairs with_fault(Pairs pairs, const std::string& node, const Plant& plant) {
  for (PairReading& pair : pairs) {
    if (pair.source != node && pair.destination != node) continue;
    *pair.latency_us *= plant.latency_factor;
    *pair.bandwidth_mb_s *= plant.bandwidth_factor;
  }
  return pairs;
}

void try_file(const std::string& name, const Pairs& pairs) {
  Names nodes;
  for (const PairReading& pair : pairs) nodes.insert({pair.source, pair.destination});
  fmt::print("{}: {} nodes. As measured, sadvise accuses {} and the baseline {}\n", name, nodes.size(),
             accused_by_fit(nodes, pairs).size(), accused_by_baseline(nodes, pairs).size());
  for (const Plant& plant : {Plant{"bandwidth / 1.2", 1, 1 / 1.2},
                             {"bandwidth / 1.4", 1, 1 / 1.4},
                             {"bandwidth / 4", 1, 0.25},
                             {"latency x 2", 2, 1},
                             {"latency x 3", 3, 1},
                             {"latency x 20", 20, 1},
                             {"dead", 0, 0}}) {
    fmt::print("  {:<16}", plant.name);
    for (const auto& [method, accused_by] :
         {std::pair{"sadvise", &accused_by_fit}, {"baseline", &accused_by_baseline}}) {
      std::size_t found = 0;
      std::size_t wrong = 0;
      for (const std::string& node : nodes) {
        Names accused = accused_by(nodes, with_fault(pairs, node, plant));
        found += accused.erase(node);
        wrong += accused.size();
      }
      fmt::print("  {}: {:2} found, {:2} false", method, found, wrong);
    }
    fmt::print("\n");
  }
}

}  // namespace
}  // namespace sadvise

int main() try {
  const auto folder = sadvise::testing::shared_data("pairs");
  if (!folder) {
    fmt::print("Skipped: there is no ../shared/data/pairs.\n");
    return 0;
  }
  for (const std::filesystem::path& path :
       std::set<std::filesystem::path>(std::filesystem::directory_iterator(*folder), {})) {
    if (path.extension() == ".csv") sadvise::try_file(path.stem(), sadvise::read_pairs(path));
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
