// Replays generated histories, and two real job logs with planted slow nodes, through best fit and through
// the advice. All is simulated.
//
// usage: replay_bench [FOLDER], where FOLDER holds the logs of the Parallel Workloads Archive.

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <numeric>
#include <random>
#include <set>
#include <sstream>

#include "advisor/decide/replay/replay_queue.hpp"
#include "tests/support/clusters.hpp"
#include "tests/support/histories.hpp"
#include "tests/support/shell.hpp"

namespace sadvise {
namespace {

constexpr ReplayPolicy leases{.placement = true};
constexpr ReplayPolicy leases_and_tier{.placement = true, .suspect_tier = true};
constexpr ReplayPolicy selector{.selector = true};

/// Uplinks no faster than one node, so that there is something to steer for on a healthy cluster too.
constexpr NetworkDefaults thin_uplinks{.uplink_mb_s = 12500};

void print_heading(std::string_view title) {
  fmt::print(
      "{:<34} utilisation  useful  wait s  allreduce us  exposed: jobs    time  multi-node  node hours  "
      "steered\n",
      title);
}

/// Prints the mean of the draws.
void print(std::string_view policy, const std::vector<ReplayFigures>& draws) {
  const auto mean = [&](auto figure) {
    double sum = 0;
    for (const ReplayFigures& figures : draws) sum += figures.*figure;
    return sum / draws.size();
  };
  using Figures = ReplayFigures;
  fmt::print(
      "  {:<32} {:>10.2f}% {:>6.2f}% {:>7.0f} {:>13.1f} {:>13.1f}% {:>6.1f}% {:>10.1f}% {:>11.0f} {:>8.0f}\n",
      policy, 100 * mean(&Figures::utilisation), 100 * mean(&Figures::useful_utilisation),
      mean(&Figures::mean_wait_seconds), 1e6 * mean(&Figures::communication_seconds),
      100 * mean(&Figures::exposed_jobs), 100 * mean(&Figures::exposed_node_time),
      100 * mean(&Figures::exposed_multi_node_time), mean(&Figures::node_hours), mean(&Figures::steered));
}

void compare_on_generated_history(std::uint64_t seed, std::size_t slow_nodes) {
  constexpr double load = 0.95;
  RunLog log;
  const auto truth = testing::generate_history({.seed = seed, .slow_nodes = slow_nodes}, log);
  const auto network = std::make_shared<const Network>(Network::from_topology(truth.topology, thin_uplinks));
  const History history = fit_history(std::move(log), {network});
  const auto replay = [&](const ReplayPolicy& policy) {
    return replay_history(history, network.get(), {policy, load});
  };
  print_heading(fmt::format("History {}, {} slow nodes", seed, slow_nodes));
  const Replay leased = replay(leases);
  print("best fit", {leased.best_fit});
  print("leases", {leased.advised});
  if (slow_nodes > 0) print("leases, suspect tier", {replay(leases_and_tier).advised});
  print("selector", {replay(selector).advised});
}

struct RealLog {
  const char* file;
  std::size_t nodes;
  std::uint32_t processors_per_node;
  /// Of the slow nodes. A short log needs more, and can afford them.
  std::uint64_t draws;
};

/// The header of HPC2N's log counts the processors of its 120 nodes as nodes.
constexpr std::array real_logs{RealLog{"hpc2n.swf.gz", 120, 2, 50}, RealLog{"nasa-ipsc.swf.gz", 128, 1, 5}};
constexpr double real_log_load = 0.85;
constexpr double slow_share = 0.02;
constexpr double planted_slowdown = 1.2;

/// Reads the Standard Workload Format, in which -1 means unknown. Jobs without a run time or a size are left
/// out.
std::vector<ReplayJob> read_jobs(const std::filesystem::path& path, const RealLog& log) {
  const testing::Finished unpacked = testing::run_shell(R"(gzip -dc -- "$log")", {{"log", path}});
  if (!unpacked.succeeded) throw Error("cannot unpack " + path.string());
  std::vector<ReplayJob> jobs;
  std::istringstream lines(unpacked.output);
  for (std::string line; std::getline(lines, line);) {
    std::array<double, 9> fields{};
    std::istringstream words(line);
    for (double& field : fields) words >> field;
    const double seconds = fields[3];
    const double nodes = std::ceil(fields[4] / log.processors_per_node);
    const double limit = fields[8];
    if (!words || seconds <= 0 || nodes < 1 || nodes > log.nodes) continue;
    jobs.push_back({.submitted = fields[1],
                    .seconds = seconds,
                    .limit = limit > 0 ? std::max(limit, seconds) : assumed_limit_factor * seconds,
                    .nodes = static_cast<std::uint32_t>(nodes)});
  }
  std::ranges::stable_sort(jobs, {}, &ReplayJob::submitted);
  return jobs;
}

/// A log names no nodes and no switches. Each job is taken to have run on the first nodes of the table.
ReplayInput input_of(std::vector<ReplayJob> jobs, std::size_t nodes, std::size_t nodes_per_leaf) {
  std::vector<std::size_t> leaves(nodes / nodes_per_leaf, nodes_per_leaf);
  if (nodes % nodes_per_leaf > 0) leaves.push_back(nodes % nodes_per_leaf);
  ReplayInput input{.network = Network::from_topology(testing::two_level_tree(leaves), thin_uplinks),
                    .slowdowns = std::vector(nodes, 1.0),
                    .partitions_of_node = std::vector(nodes, std::vector<std::uint32_t>{0}),
                    .partitions = 1,
                    .jobs = std::move(jobs)};
  for (ReplayJob& job : input.jobs) {
    input.recorded_node_seconds += job.nodes * job.seconds;
    std::vector<NodeId> first(job.nodes);
    std::iota(first.begin(), first.end(), 0);
    if (job.nodes > 1) job.recorded_cost_seconds = communication_cost(input.network, first);
  }
  set_load(input, real_log_load);
  return input;
}

/// The nodes are slow, and known to be, from the start.
ReplayInput with_slow_nodes(ReplayInput input, std::size_t count, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::set<NodeId> slow;
  while (slow.size() < count) slow.insert(random() % input.slowdowns.size());
  for (const NodeId id : slow) {
    input.slowdowns[id] = planted_slowdown;
    input.network.cluster.node(id).verdict = Verdict::suspect;
    input.network.cluster.node(id).slowdown = Estimate{planted_slowdown};
  }
  return input;
}

/// The selector's node-hours of jobs with a slow node, over best fit's.
void print_exposure_ratio(const std::vector<ReplayFigures>& best_fit,
                          const std::vector<ReplayFigures>& selected) {
  const auto hours = [](const ReplayFigures& figures) {
    return figures.exposed_node_time * figures.node_hours;
  };
  std::vector<double> ratios;
  double before = 0;
  double after = 0;
  for (std::size_t draw = 0; draw < best_fit.size(); ++draw) {
    before += hours(best_fit[draw]);
    after += hours(selected[draw]);
    ratios.push_back(hours(selected[draw]) / hours(best_fit[draw]));
  }
  fmt::print(
      "  Node-hours of jobs with a slow node, selector over best fit: {:.3f} (draws {:.2f} to {:.2f})\n",
      after / before, std::ranges::min(ratios), std::ranges::max(ratios));
}

void compare_on_real_log(const ReplayInput& healthy, std::uint64_t draws) {
  print_heading("No slow nodes");
  print("best fit", {run_queue(healthy, {})});
  print("selector", {run_queue(healthy, selector)});

  const std::size_t slow_nodes = std::lround(slow_share * healthy.slowdowns.size());
  const auto replay = [&](std::string_view name, const ReplayPolicy& policy) {
    std::vector<ReplayFigures> figures;
    for (std::uint64_t seed = 1; seed <= draws; ++seed)
      figures.push_back(run_queue(with_slow_nodes(healthy, slow_nodes, seed), policy));
    print(name, figures);
    return figures;
  };
  print_heading(fmt::format("{} slow nodes, mean of {} draws", slow_nodes, draws));
  const auto best_fit = replay("best fit", {});
  replay("leases", leases);
  replay("leases, suspect tier", leases_and_tier);
  print_exposure_ratio(best_fit, replay("selector", selector));
}

void compare_on_real_logs(const std::optional<std::filesystem::path>& folder) {
  for (const RealLog& log : real_logs) {
    if (!folder || !std::filesystem::exists(*folder / log.file)) {
      fmt::print("skipped: {} is not here\n", log.file);
      continue;
    }
    const std::vector<ReplayJob> jobs = read_jobs(*folder / log.file, log);
    for (const std::size_t nodes_per_leaf : {log.nodes, std::size_t{16}}) {
      fmt::print("\n{}: {} jobs at {:.0f}% load, on {} nodes with {} to a switch\n", log.file, jobs.size(),
                 100 * real_log_load, log.nodes, nodes_per_leaf);
      compare_on_real_log(input_of(jobs, log.nodes, nodes_per_leaf), log.draws);
    }
  }
}

}  // namespace
}  // namespace sadvise

int main(int argc, char** argv) {
  using namespace sadvise;
  compare_on_real_logs(argc == 2 ? argv[1] : testing::shared_data("traces"));
  fmt::print("\n");
  for (const std::size_t slow_nodes : {0, 10}) {
    for (const std::uint64_t seed : {1, 2, 3}) compare_on_generated_history(seed, slow_nodes);
  }
}
