// Checks the history statistics on real job logs, beside plain baselines. Slow nodes are planted.

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "advisor/formats/accounting/sacct.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "models/statistics/reports.hpp"
#include "models/statistics/sample.hpp"
#include "tests/support/clusters.hpp"
#include "tests/support/histories.hpp"
#include "tests/support/real_logs.hpp"

namespace sadvise {
namespace {

using Runs = std::vector<RunRecord>;

constexpr double planted_slowdown = 1.3;
constexpr std::array plain_thresholds{1.15, 1.3};

Runs read_dump(const std::filesystem::path& path) {
  Runs runs;
  std::istringstream text(testing::unpacked(path));
  read_sacct(text, path, [&](const SacctJob& job, std::uint64_t) {
    runs.push_back({.workload = {.user = job.user, .name = job.name, .tasks = job.cpus.value_or(0)},
                    .partition = job.partition,
                    .nodes = expand_hostlist(job.hostlist),
                    .started_at = job.started_at,
                    .elapsed_seconds = job.elapsed_seconds,
                    .time_limit_seconds = job.time_limit_seconds,
                    .ending = ending_of(job.state)});
  });
  std::ranges::stable_sort(runs, {}, &RunRecord::started_at);
  return runs;
}

void print_predictions(std::string_view name, const Runs& runs) {
  const Accuracy accuracy = measure_accuracy(fit_history(testing::log_of(runs)));
  const BaselineComparison baseline = accuracy.baseline.value_or(BaselineComparison{});
  fmt::print("  {:<12} {:>9} {:>9} {:>8.1f}% {:>10} {:>6.1f}% {:>14.1f}%\n", name, accuracy.runs,
             accuracy.predicted_runs, 100 * accuracy.coverage, baseline.runs, 100 * baseline.error,
             100 * baseline.baseline_error);
}

/// The runs from `first_slow` on take longer if they use the node. Nothing if none does.
std::optional<RunLog> with_slow_node(const Runs& runs, const std::string& node, std::size_t first_slow) {
  RunLog log;
  bool is_planted = false;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    RunRecord run = runs[index];
    if (index >= first_slow && std::ranges::count(run.nodes, node) > 0) {
      run.elapsed_seconds = std::round(planted_slowdown * run.elapsed_seconds);
      is_planted = true;
    }
    log.add(std::move(run));
  }
  return is_planted ? std::optional(std::move(log)) : std::nullopt;
}

struct Tally {
  std::size_t found = 0;
  std::size_t false_suspects = 0;

  void add(const std::string& suspect, const std::string& planted) {
    ++(suspect == planted ? found : false_suspects);
  }
};

/// One trial for every `step`th node.
void plant_each_node(std::string_view title, const Runs& runs, std::size_t first_slow,
                     std::uint32_t step = 1) {
  const RunLog sound = testing::log_of(runs);
  std::size_t trials = 0;
  std::size_t called_healthy = 0;
  Tally ours;
  std::array<Tally, plain_thresholds.size()> plain;
  std::vector<double> errors;
  for (std::uint32_t node = 0; node < sound.node_names().size(); node += step) {
    const std::string& planted = sound.node_names()[node];
    std::optional<RunLog> log = with_slow_node(runs, planted, first_slow);
    if (!log) continue;
    ++trials;
    for (std::size_t index = 0; index < plain.size(); ++index) {
      for (const std::string& name : testing::slow_by_plain_mean(*log, plain_thresholds[index]))
        plain[index].add(name, planted);
    }
    const History history = fit_history(std::move(*log));
    for (const Health& health : history.nodes()) {
      if (health.verdict == Verdict::suspect) ours.add(health.name, planted);
    }
    const Health& health = *history.find_node(planted);
    called_healthy += health.verdict == Verdict::healthy ? 1 : 0;
    if (health.verdict == Verdict::suspect && health.slowdown)
      errors.push_back(std::abs(health.slowdown->value - planted_slowdown));
  }
  fmt::print("{}: {} trials\n", title, trials);
  fmt::print("  {:<22} found {:>3}, {:>4} false suspects, {} called healthy, median error {:.1f} points\n",
             "sadvise", ours.found, ours.false_suspects, called_healthy,
             errors.empty() ? 0 : 100 * median(errors));
  for (std::size_t index = 0; index < plain.size(); ++index) {
    fmt::print("  plain mean over {:<6.2f} found {:>3}, {:>4} false suspects\n", plain_thresholds[index],
               plain[index].found, plain[index].false_suspects);
  }
}

/// The last `count` runs are added to a fit of the others.
History fit_and_update(const Runs& runs, std::size_t count) {
  const auto first_new = runs.end() - static_cast<std::ptrdiff_t>(count);
  std::vector<std::int64_t> ids;
  std::transform(first_new, runs.end(), std::back_inserter(ids), [](const RunRecord& run) { return run.id; });
  return update_history(fit_history(testing::log_of({runs.begin(), first_new})), {first_new, runs.end()}, ids,
                        {})
      .value();
}

/// Every `step`th node in turn is planted slow, in the runs that an update adds.
void compare_updates(std::string_view name, Runs runs, std::uint32_t step) {
  constexpr std::size_t new_runs = 1000;
  for (std::size_t index = 0; index < runs.size(); ++index) runs[index].id = static_cast<std::int64_t>(index);
  const RunLog latest = testing::log_of({runs.end() - new_runs, runs.end()});
  std::size_t trials = 0;
  std::array<Tally, 2> tallies;
  for (std::uint32_t node = 0; node < latest.node_names().size(); node += step, ++trials) {
    const std::string& planted = latest.node_names()[node];
    Runs slowed = runs;
    for (RunRecord& run : std::span(slowed).last(new_runs)) {
      if (std::ranges::count(run.nodes, planted) > 0) run.elapsed_seconds *= 2;
    }
    const std::array histories{fit_and_update(slowed, new_runs), fit_history(testing::log_of(slowed))};
    for (std::size_t way = 0; way < histories.size(); ++way) {
      for (const Health& health : histories[way].nodes()) {
        if (health.verdict == Verdict::suspect) tallies[way].add(health.name, planted);
      }
    }
  }
  fmt::print("  {:<12} {:>3} trials: an update finds {} with {} false suspects, and a whole fit {} with {}\n",
             name, trials, tallies[0].found, tallies[0].false_suspects, tallies[1].found,
             tallies[1].false_suspects);
}

void print_verdicts(std::string_view name, const Runs& runs) {
  const History history = fit_history(testing::log_of(runs));
  const auto count = [&](Verdict verdict) {
    return std::ranges::count(history.nodes(), verdict, &Health::verdict);
  };
  fmt::print("  {:<12} {:>3} suspect, {:>3} healthy, {:>3} unknown, of which {} in doubt\n", name,
             count(Verdict::suspect), count(Verdict::healthy), count(Verdict::unknown),
             std::ranges::count(history.nodes(), true, &Health::is_in_doubt));
}

void evaluate_logs(const std::filesystem::path& folder) {
  const Runs metacentrum = read_dump(folder / "traces/metacentrum.sacct.gz");
  const Runs xdmod = read_dump(folder / "slurm/xdmod-phillips.sacct");
  Runs nasa = testing::read_swf(folder / "traces/nasa-ipsc.swf.gz", 1);
  Runs hpc2n = testing::read_swf(folder / "traces/hpc2n.swf.gz", 2);
  const std::array<std::pair<const char*, const Runs*>, 4> logs{
      {{"MetaCentrum", &metacentrum}, {"NASA iPSC", &nasa}, {"HPC2N", &hpc2n}, {"XDMoD", &xdmod}}};

  fmt::print("Predictions    completed predicted in 90% int.  like runs   error  median of five\n");
  for (const auto& [name, runs] : logs) print_predictions(name, *runs);

  testing::place_by_first_fit(nasa, 128);
  testing::place_by_first_fit(hpc2n, 120);
  fmt::print("Nodes with nothing planted (those of NASA and HPC2N are simulated, by first fit)\n");
  for (const auto& [name, runs] : logs) print_verdicts(name, *runs);

  fmt::print("One node at a time is planted {} times slower\n", planted_slowdown);
  plant_each_node("MetaCentrum, from the start", metacentrum, 0);
  plant_each_node("MetaCentrum, from the middle on", metacentrum, metacentrum.size() / 2);
  plant_each_node("NASA iPSC, every fourth simulated node", nasa, 0, 4);
  plant_each_node("HPC2N, every third simulated node", hpc2n, 0, 3);

  fmt::print("One node at a time is planted twice as slow, in the last 1,000 runs\n");
  compare_updates("MetaCentrum", metacentrum, 1);
  compare_updates("NASA iPSC", nasa, 8);
  compare_updates("HPC2N", hpc2n, 4);
}

}  // namespace
}  // namespace sadvise

int main() {
  const auto traces = sadvise::testing::shared_data("traces");
  if (!traces) {
    fmt::print("Skipped: the public data is not beside the checkout.\n");
    return 0;
  }
  setenv("TZ", "UTC", 1);  // NOLINT(concurrency-mt-unsafe): there is no other thread
  sadvise::evaluate_logs(traces->parent_path());
}
