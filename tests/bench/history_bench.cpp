// Checks the history statistics on generated histories with known truth.

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "models/statistics/reports.hpp"
#include "models/statistics/sample.hpp"
#include "tests/support/histories.hpp"

namespace sadvise {
namespace {

using testing::HistoryRecipe;

constexpr std::uint64_t first_seed = 1001;
constexpr std::uint64_t clusters = 20;

struct Score {
  double found = 0;
  double false_alarms = 0;

  void add(const std::set<std::string>& named, const testing::GeneratedHistory& truth) {
    for (const std::string& name : named) ++(truth.slow_nodes.contains(name) ? found : false_alarms);
  }

  void print(std::string_view method, std::size_t planted) const {
    fmt::print("  {:<28} found {:>3.0f} of {:>3}, {:>6.2f} false alarms per cluster\n", method, found,
               planted * clusters, false_alarms / clusters);
  }
};

std::set<std::string> suspects_of(const History& history) {
  std::set<std::string> names;
  for (const auto* parts : {&history.nodes(), &history.switches()}) {
    for (const Health& part : *parts) {
      if (part.verdict == Verdict::suspect) names.insert(part.name);
    }
  }
  return names;
}

HistoryOptions with_network(const Topology& topology) {
  return {std::make_shared<const Network>(Network::from_topology(topology))};
}

void evaluate_attribution(std::size_t planted) {
  Score alone;
  Score with_topology;
  std::map<double, Score> plain{{1.05, {}}, {1.1, {}}, {1.15, {}}};
  std::vector<double> coverages;
  std::vector<double> slowdown_errors;
  std::vector<double> onset_hours;
  for (std::uint64_t seed = first_seed; seed < first_seed + clusters; ++seed) {
    const HistoryRecipe recipe{.seed = seed, .slow_nodes = planted};
    RunLog log;
    RunLog same_log;
    const auto truth = testing::generate_history(recipe, log);
    testing::generate_history(recipe, same_log);
    for (auto& [threshold, score] : plain) score.add(testing::slow_by_plain_mean(log, threshold), truth);
    const History history = fit_history(std::move(log));
    alone.add(suspects_of(history), truth);
    with_topology.add(suspects_of(fit_history(std::move(same_log), with_network(truth.topology))), truth);
    coverages.push_back(100 * measure_accuracy(history).coverage);
    for (const auto& [name, node] : truth.slow_nodes) {
      const Health& health = *history.find_node(name);
      if (health.verdict != Verdict::suspect) continue;
      slowdown_errors.push_back(100 * std::abs(health.slowdown->value - node.slowdown));
      if (node.since > 0)
        onset_hours.push_back(std::abs(health.slow_periods[0].first_slow_at - node.since) / 3600.0);
    }
  }
  fmt::print("{} generated clusters of 512 nodes and 10,000 jobs, {} nodes planted 15 to 40% slow\n",
             clusters, planted);
  alone.print("sadvise, no topology", planted);
  with_topology.print("sadvise, with topology", planted);
  for (const auto& [threshold, score] : plain)
    score.print(fmt::format("plain mean over {:.2f}", threshold), planted);
  fmt::print("  90% intervals cover {:.1f}% of later runs ({:.1f} to {:.1f}% by cluster)\n",
             mean(coverages).value, std::ranges::min(coverages), std::ranges::max(coverages));
  if (onset_hours.empty()) return;
  fmt::print("  median error: {:.1f} points of slowdown, {:.1f} hours of onset\n", median(slowdown_errors),
             median(onset_hours));
}

void evaluate_switches() {
  std::size_t found = 0;
  std::size_t named = 0;
  for (std::uint64_t seed = first_seed; seed < first_seed + clusters; ++seed) {
    RunLog log;
    const auto truth = testing::generate_history({.seed = seed, .slow_leaf = seed % 32}, log);
    const auto suspects = suspects_of(fit_history(std::move(log), with_network(truth.topology)));
    found += suspects.count(truth.topology.switches[seed % 32]);
    named += suspects.size();
  }
  fmt::print("One leaf's uplinks planted 25% slow: found in {} of {}, {} false alarms in all\n", found,
             clusters, named - found);
}

/// One program of 3 s on random sets of 4 out of 12 nodes; one node, if planted, makes it 2 to 4 times
/// slower.
void evaluate_small_cluster(std::size_t runs, bool whole_seconds) {
  constexpr std::size_t trials = 200;
  std::mt19937_64 random(first_seed);
  std::vector<std::string> nodes;
  for (int node = 1; node <= 12; ++node) nodes.push_back(fmt::format("n{}", node));
  const auto suspects = [&](bool planted) {
    RunLog log;
    const double slowdown = planted ? std::uniform_real_distribution(2.0, 4.0)(random) : 1;
    for (std::size_t run = 0; run < runs; ++run) {
      std::ranges::shuffle(nodes, random);
      RunRecord record{.nodes = {nodes.begin(), nodes.begin() + 4},
                       .started_at = static_cast<UnixTime>(20 * run)};
      record.elapsed_seconds = 3 * std::lognormal_distribution(0.0, 0.08)(random);
      if (std::ranges::count(record.nodes, "n5") > 0) record.elapsed_seconds *= slowdown;
      const double phase = std::uniform_real_distribution()(random);
      if (whole_seconds) record.elapsed_seconds = std::floor(record.elapsed_seconds + phase);
      log.add(std::move(record));
    }
    return suspects_of(fit_history(std::move(log)));
  };
  std::size_t found = 0;
  std::size_t wrong = 0;
  for (std::size_t trial = 0; trial < trials; ++trial) {
    const auto named = suspects(true);
    found += named.count("n5");
    wrong += named.size() - named.count("n5") + suspects(false).size();
  }
  fmt::print(
      "12 nodes, {} runs, {:<13}: found in {:>3} of {}, {} false alarms in those and {} healthy trials\n",
      runs, whole_seconds ? "whole seconds" : "exact times", found, trials, wrong, trials);
}

void evaluate_benefit(double gain) {
  constexpr std::uint64_t trials = 1000;
  double claims = 0;
  double covered = 0;
  for (std::uint64_t seed = first_seed; seed < first_seed + trials; ++seed) {
    RunLog log;
    testing::generate_history({.seed = seed, .jobs = 1000, .workloads = 40, .slow_nodes = 5, .gain = gain},
                              log);
    const Benefit benefit = measure_benefit(fit_history(std::move(log)));
    claims += benefit.finding == BenefitFinding::gain;
    covered += benefit.run_time_ratio && benefit.run_time_ratio->contains(1 - gain);
  }
  fmt::print(
      "True gain {:.0f}%, {} trials of 1,000 jobs: a gain is claimed in {:.1f}%; the 95% interval holds the "
      "truth in {:.1f}%\n",
      100 * gain, trials, 100 * claims / trials, 100 * covered / trials);
}

}  // namespace
}  // namespace sadvise

int main() {
  for (const std::size_t planted : {10, 0}) sadvise::evaluate_attribution(planted);
  sadvise::evaluate_switches();
  for (const std::size_t runs : {10, 20, 30}) {
    for (const bool whole_seconds : {false, true}) sadvise::evaluate_small_cluster(runs, whole_seconds);
  }
  for (const double gain : {0.05, 0.0}) sadvise::evaluate_benefit(gain);
}
