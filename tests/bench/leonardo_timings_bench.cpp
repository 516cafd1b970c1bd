// Checks the choice of algorithms against timings from a real machine that were withheld from the
// calibration.
//
// usage: leonardo_timings_bench [TIMINGS_CSV TOPOLOGY_FILE]

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <set>

#include "advisor/decide/algorithms/algorithms.hpp"
#include "advisor/formats/topology/topology_file.hpp"
#include "advisor/mpi/timings_file.hpp"
#include "tests/support/clusters.hpp"

namespace sadvise {
namespace {

struct Case {
  Collective collective;
  std::uint32_t nodes;
  std::uint32_t tasks_per_node;
  std::uint64_t bytes;

  auto operator<=>(const Case&) const = default;
};

Case case_of(const Timing& timing) {
  return {timing.collective, timing.nodes, timing.tasks_per_node, timing.bytes};
}

struct Score {
  double cases = 0;
  double hinted = 0;
  double slower = 0;
  double log_gain = 0;
  double best_log_gain = 0;
  std::vector<double> errors;

  void add(const Score& other) {
    cases += other.cases;
    hinted += other.hinted;
    slower += other.slower;
    log_gain += other.log_gain;
    best_log_gain += other.best_log_gain;
    errors.insert(errors.end(), other.errors.begin(), other.errors.end());
  }
};

class CrossValidation {
 public:
  CrossValidation(Network network, std::vector<Timing> timings)
      : network_(std::move(network)), timings_(std::move(timings)) {
    for (const Timing& timing : timings_) seconds_[case_of(timing)][timing.algorithm] = timing.seconds;
    std::erase_if(seconds_, [](const auto& entry) { return !entry.second.contains("default"); });
  }

  /// The place of a case's size among those of its series, and how many those are.
  std::pair<std::size_t, std::size_t> place_of(const Case& one) const {
    const auto first = seconds_.lower_bound({one.collective, one.nodes, one.tasks_per_node, 0});
    const auto last = seconds_.lower_bound({one.collective, one.nodes, one.tasks_per_node + 1, 0});
    return {std::distance(first, seconds_.lower_bound(one)), std::distance(first, last)};
  }

  std::set<std::uint32_t> node_counts() const {
    std::set<std::uint32_t> counts;
    for (const Timing& timing : timings_) counts.insert(timing.nodes);
    return counts;
  }

  /// Calibrates on the cases that are not hidden, and chooses for the hidden ones among the measured
  /// algorithms.
  void trial(Level level, const std::function<bool(const Case&)>& is_hidden, Score& score) const {
    std::vector<Timing> shown = timings_;
    std::erase_if(shown, [&](const Timing& timing) { return is_hidden(case_of(timing)); });
    const Calibration calibration(network_, shown);
    for (const auto& [one, seconds] : seconds_) {
      if (!is_hidden(one)) continue;
      AlgorithmQuery query{.level = level, .collective = one.collective, .bytes = one.bytes};
      double best = seconds.at("default");
      for (const auto& [name, time] : seconds) {
        query.only.push_back(name);
        best = std::min(best, time);
      }
      std::vector<NodeId> nodes(one.nodes);
      std::iota(nodes.begin(), nodes.end(), 0);
      const AlgorithmChoice choice =
          choose_algorithms(network_, Placement::blocks(nodes, one.tasks_per_node), calibration, query)
              .front();
      // The file holds unsegmented runs, so a segmented choice is scored by the time without segments.
      const double got = seconds.at(choice.algorithm);
      ++score.cases;
      score.hinted += choice.algorithm == "default" ? 0 : 1;
      score.slower += got > 1.1 * seconds.at("default") ? 1 : 0;
      score.log_gain += std::log(seconds.at("default") / got);
      score.best_log_gain += std::log(seconds.at("default") / best);
      score.errors.push_back(std::abs(choice.predicted_seconds.value / got - 1));
    }
  }

 private:
  Network network_;
  std::vector<Timing> timings_;
  std::map<Case, std::map<std::string, double>> seconds_;
};

void print(std::string_view trial, Level level, Score score) {
  std::ranges::sort(score.errors);
  fmt::print("{:<24} {:<6} {:>5} {:>6} {:>7.3f} {:>6.3f} {:>8.0f}% {:>9.1f}% {:>9.0f}%\n", trial,
             name_of(level), score.cases, score.hinted, std::exp(score.log_gain / score.cases),
             std::exp(score.best_log_gain / score.cases), 100 * score.log_gain / score.best_log_gain,
             100 * score.slower / score.cases, 100 * score.errors[score.errors.size() / 2]);
}

void report(std::string_view title, const CrossValidation& validation) {
  fmt::print("\n{}\n{:<24} {:<6} {:>5} {:>6} {:>7} {:>6} {:>9} {:>10} {:>10}\n", title, "hidden", "level",
             "cases", "hinted", "gain", "best", "of best", ">10% worse", "med. error");
  for (const Level level : {Level::fast, Level::exact}) {
    Score both;
    for (const std::size_t parity : {1, 0}) {
      Score between;
      validation.trial(
          level,
          [&](const Case& one) {
            const auto [place, sizes] = validation.place_of(one);
            return place % 2 == parity && place > 0 && place + 1 < sizes;
          },
          between);
      print(parity == 1 ? "2nd, 4th... size" : "3rd, 5th... size", level, between);
      both.add(between);
    }
    print("both of those together", level, both);
    Score left_out;
    for (const std::uint32_t nodes : validation.node_counts())
      validation.trial(
          level, [&](const Case& one) { return one.nodes == nodes; }, left_out);
    print("each node count in turn", level, left_out);
    Score bare;
    validation.trial(
        level, [](const Case&) { return true; }, bare);
    print("all timings", level, bare);
  }
}

}  // namespace
}  // namespace sadvise

int main(int argc, char** argv) {
  using namespace sadvise;
  const auto timings_path = argc == 3 ? argv[1] : testing::shared_data("leonardo/timings.csv");
  const auto topology_path = argc == 3 ? argv[2] : testing::shared_data("leonardo/topology.conf");
  if (!timings_path || !topology_path) {
    fmt::print("skipped: the Leonardo data set is not here\n");
    return 0;
  }
  const std::vector<Timing> timings = read_timings(read_text_file(*timings_path), "openmpi-4.1");
  const Topology topology = read_topology(read_text_file(*topology_path));
  fmt::print("Gains are geometric means of the default's measured time over the choice's.\n");
  report("The machine's topology file, with the default link figures",
         {Network::from_topology(topology), timings});
  report("All nodes on one switch",
         {Network::from_topology(testing::two_level_tree({topology.nodes.size()})), timings});
}
