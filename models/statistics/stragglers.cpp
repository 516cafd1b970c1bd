#include "models/statistics/stragglers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "models/statistics/sample.hpp"
#include "models/statistics/slow_run_detector.hpp"

namespace sadvise {
namespace {

// All chosen by judgement.

/// Sound processors of one type differ by a few percent.
constexpr double min_computing_factor = 1.15;
/// A single transfer on a shared network varies more. A link at half its speed gives 2.
constexpr double min_transfer_factor = 1.5;
/// Below these, the time outside MPI is mostly the error of the preload's coarse clock.
constexpr double min_busy_seconds = 0.1;
constexpr double min_busy_share = 0.1;
/// A node stands out if it is this many standard deviations from what is usual in like runs.
constexpr double outlier_deviations = 3;
/// The reference for one position is the median of at most this many other runs, those nearest in time.
constexpr std::size_t max_reference_runs = 16;

/// The median of `sorted` without one element that equals `own`.
double median_of_others(const std::vector<double>& sorted, double own) {
  const std::size_t skipped = std::ranges::lower_bound(sorted, own) - sorted.begin();
  const auto at = [&](std::size_t index) { return sorted[index < skipped ? index : index + 1]; };
  const std::size_t count = sorted.size() - 1;
  return (at((count - 1) / 2) + at(count / 2)) / 2;
}

/// For each node, the logarithm of its busy time over the median of the others. Empty if they hardly
/// computed.
std::vector<double> busy_excesses(std::span<const NodeTime> nodes, double run_seconds) {
  if (nodes.size() < 2) return {};
  std::vector<double> logs;
  for (const NodeTime& node : nodes)
    logs.push_back(std::log(std::max(node.busy_seconds, min_busy_seconds / 10)));
  std::vector<double> sorted = logs;
  std::ranges::sort(sorted);
  if (std::exp(sorted.back()) < std::max(min_busy_seconds, min_busy_share * run_seconds)) return {};
  for (double& each : logs) each -= median_of_others(sorted, each);
  return logs;
}

/// Nodes of different types may rightly differ in speed.
bool has_one_type(const ProfiledRun& run, const Cluster* cluster) {
  const auto type_of = [&](const NodeTime& node) {
    const auto id = cluster != nullptr ? cluster->find_node(node.node) : std::nullopt;
    return id ? std::string_view(cluster->nodes()[*id].type) : std::string_view();
  };
  return std::ranges::all_of(
      run.nodes, [&](const NodeTime& node) { return type_of(node) == type_of(run.nodes.front()); });
}

/// One node in one run.
struct Cell {
  const ProfiledRun* run = nullptr;
  std::size_t position = 0;
  /// Logarithms: its time over that of the run's other nodes, and the same less what its position explains.
  double excess = 0;
  double unexplained = 0;
  /// Cells of a node that share this may share another cause than the node.
  std::size_t setting = 0;
  bool is_direct = true;

  const std::string& node() const { return run->nodes[position].node; }
};

using Observations = std::map<std::string, std::vector<NodeObservation>>;

/// Sorts cells of like runs into slow and sound, and weighs them by how often other nodes seem slow there.
void classify(const std::vector<Cell>& cells, double min_factor, Observations& observations) {
  if (cells.empty()) return;
  std::vector<double> deviations;
  deviations.reserve(cells.size());
  // A slow node raises the reference of the others that hold its position, which is no noise of theirs.
  for (const Cell& cell : cells)
    deviations.push_back(std::min(std::abs(cell.excess), std::abs(cell.unexplained)));
  const double limit =
      std::max(std::log(min_factor), outlier_deviations * robust_deviation(std::move(deviations)));
  const auto is_slow = [&](const Cell& cell) {
    return cell.unexplained >= limit && cell.excess >= limit / 2;
  };

  struct Counts {
    std::size_t cells = 0;
    std::size_t slow = 0;
  };
  Counts all;
  std::map<std::string_view, Counts> by_node;
  for (const Cell& cell : cells) {
    for (Counts* const counts : {&all, &by_node[cell.node()]}) {
      ++counts->cells;
      counts->slow += is_slow(cell) ? 1 : 0;
    }
  }
  for (const Cell& cell : cells) {
    if (!is_slow(cell) && cell.unexplained >= std::log(min_factor) / 2) continue;
    const Counts own = by_node[cell.node()];
    observations[cell.node()].push_back(
        {.started_at = cell.run->started_at,
         .user = cell.run->user,
         .slowdown = is_slow(cell) ? std::optional(std::exp(cell.unexplained)) : std::nullopt,
         .chance = chance_of_slow_run(all.slow - own.slow, all.cells - own.cells),
         .setting = cell.setting,
         .is_direct = cell.is_direct});
  }
}

/// What the other nodes that held the same position in like runs took there. `cells` are in order of start.
std::optional<double> reference_for(const std::vector<Cell>& cells, std::size_t index) {
  std::vector<double> others;
  const std::size_t reach = std::min(cells.size(), 8 * max_reference_runs);
  for (std::size_t distance = 1; distance < reach && others.size() < max_reference_runs; ++distance) {
    // An index before the first wraps round to a very large one.
    for (const std::size_t other : {index - distance, index + distance}) {
      if (other < cells.size() && cells[other].node() != cells[index].node())
        others.push_back(cells[other].excess);
    }
  }
  return others.empty() ? std::nullopt : std::optional(median(others));
}

/// A position that only one node has ever held says nothing: its ranks may have more work.
Observations computing_observations(const std::vector<const ProfiledRun*>& runs) {
  using Layout = std::tuple<std::string_view, std::string_view, std::vector<std::uint32_t>>;
  std::map<Layout, std::vector<std::vector<Cell>>> positions_by_layout;
  for (const ProfiledRun* run : runs) {
    const std::vector<double> excesses = busy_excesses(run->nodes, run->run_seconds);
    if (excesses.empty()) continue;
    std::vector<std::uint32_t> ranks;
    for (const NodeTime& node : run->nodes) ranks.push_back(node.ranks);
    auto& positions = positions_by_layout[{run->user, run->program, std::move(ranks)}];
    positions.resize(excesses.size());
    for (std::size_t position = 0; position < excesses.size(); ++position)
      positions[position].push_back({run, position, excesses[position]});
  }
  Observations observations;
  std::size_t setting = 0;
  for (const auto& [layout, positions] : positions_by_layout) {
    std::vector<Cell> cells;
    for (const std::vector<Cell>& holders : positions) {
      ++setting;
      for (std::size_t index = 0; index < holders.size(); ++index) {
        const std::optional<double> reference = reference_for(holders, index);
        const Cell& cell = holders[index];
        if (reference)
          cells.push_back({cell.run, cell.position, cell.excess, cell.excess - *reference, setting});
      }
    }
    classify(cells, min_computing_factor, observations);
  }
  return observations;
}

bool may_share_a_leaf(const NodeTime& node, const NodeTime& other, const Cluster* cluster) {
  if (cluster == nullptr) return true;
  const auto id = cluster->find_node(node.node);
  const auto other_id = cluster->find_node(other.node);
  return !id || !other_id || cluster->leaf_of(*id) == cluster->leaf_of(*other_id);
}

/// A node is only as slow as the faster of its two transfers, since a slow neighbour slows the other.
void add_transfer_cells(const ProfiledRun& run, const Cluster* cluster, std::vector<Cell>& cells) {
  const std::size_t count = run.nodes.size();
  std::vector<double> logs;
  for (const NodeTime& node : run.nodes) {
    if (node.incoming_seconds_per_byte) logs.push_back(std::log(*node.incoming_seconds_per_byte));
  }
  if (count < 3 || logs.size() < count) return;
  std::vector<double> sorted = logs;
  std::ranges::sort(sorted);
  // The median of what is left without the two that a slow node would slow.
  const double usual = (sorted[(count - 3) / 2] + sorted[(count - 2) / 2]) / 2;
  for (std::size_t position = 0; position < count; ++position) {
    const NodeTime& own = run.nodes[position];
    const NodeTime& before = run.nodes[(position + count - 1) % count];
    const NodeTime& after = run.nodes[(position + 1) % count];
    const double excess = std::min(logs[position], logs[(position + 1) % count]) - usual;
    cells.push_back({&run, position, excess, excess, std::hash<std::string>{}(before.node + ' ' + after.node),
                     may_share_a_leaf(own, before, cluster) || may_share_a_leaf(own, after, cluster)});
  }
}

Observations transfer_observations(const std::vector<const ProfiledRun*>& runs, const Cluster* cluster) {
  std::map<std::string_view, std::vector<Cell>> cells_by_user;
  for (const ProfiledRun* run : runs) add_transfer_cells(*run, cluster, cells_by_user[run->user]);
  Observations observations;
  for (const auto& [user, cells] : cells_by_user) classify(cells, min_transfer_factor, observations);
  return observations;
}

Finding finding_of(const std::string& node, Symptom symptom, const SlowRuns& period) {
  const char* const what = symptom == Symptom::bandwidth
                               ? "transfers both to it and from it took"
                               : "the other nodes waited for it: with the same ranks, it computed";
  return {.name = node,
          .symptom = symptom,
          .slowdown = period.slowdown,
          .since = period.since,
          .cleared_at = period.cleared_at,
          .probability = period.probability,
          .evidence = fmt::format("in {} of {} profiled runs, {} {:.2f}x as long", period.slow_runs,
                                  period.runs, what, period.slowdown),
          .last_good_at = period.last_good_at};
}

}  // namespace

std::optional<Straggler> find_straggler(std::span<const NodeTime> nodes, double run_seconds) {
  const std::vector<double> excesses = busy_excesses(nodes, run_seconds);
  const auto slowest = std::ranges::max_element(excesses);
  if (slowest == excesses.end() || *slowest < std::log(min_computing_factor)) return std::nullopt;
  return Straggler{nodes[slowest - excesses.begin()].node, std::exp(*slowest)};
}

std::vector<Finding> straggler_findings(std::span<const ProfiledRun> runs, const Cluster* cluster,
                                        const std::map<std::string, UnixTime>& resets) {
  std::vector<const ProfiledRun*> comparable;
  SlowRunDetector detector{.has_one_user = true};
  for (const ProfiledRun& run : runs) {
    if (has_one_type(run, cluster)) comparable.push_back(&run);
    detector.observations += run.nodes.size();
    detector.has_one_user = detector.has_one_user && run.user == runs.front().user;
  }
  std::vector<Finding> findings;
  const auto add = [&](Symptom symptom, Observations&& by_node) {
    for (auto& [node, observations] : by_node) {
      std::ranges::stable_sort(observations, {}, &NodeObservation::started_at);
      const auto reset = resets.find(node);
      for (const SlowRuns& period : detector.find_periods(
               observations, reset == resets.end() ? std::nullopt : std::optional(reset->second)))
        findings.push_back(finding_of(node, symptom, period));
    }
  };
  add(Symptom::slow_runs, computing_observations(comparable));
  add(Symptom::bandwidth, transfer_observations(comparable, cluster));
  return findings;
}

}  // namespace sadvise
