#include "advisor/decide/algorithms/broadcast_table.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "advisor/decide/algorithms/comparison.hpp"
#include "advisor/mpi/libraries.hpp"
#include "models/schedules/algorithms.hpp"
#include "models/schedules/round_optimal.hpp"

namespace sadvise {
namespace {

/// A smaller message has only a few segments, which a library sends eagerly and all at once. They then share
/// the sender's link, and no longer arrive in rounds.
constexpr std::uint64_t min_broadcast_bytes = 256U << 10U;
/// The largest size that is compared. Its rule also holds for all larger ones.
constexpr std::uint64_t max_broadcast_bytes = 1U << 30U;
constexpr std::uint32_t min_segment_bytes = 8U << 10U;
constexpr std::uint32_t max_segment_bytes = 4U << 20U;

/// The preloaded broadcast is never timed, so its predicted speed-up must be this large. Chosen by judgement,
/// as a margin for the error of the model.
constexpr double min_preload_speedup = 1.5;

/// Communicators on fewer nodes than the step are evaluated at this many nodes, twice as many, and so on.
constexpr std::size_t min_subset_nodes = 4;

const Algorithm method{Collective::bcast, round_optimal_name, bcast::round_optimal};

/// The nodes in the order of their process numbers in the schedule, as the preload arranges them for root 0.
std::vector<NodeId> in_schedule_order(const Cluster& cluster, std::vector<NodeId> nodes) {
  std::map<SwitchId, std::size_t> place_of_leaf;
  for (const NodeId node : nodes) place_of_leaf.try_emplace(cluster.leaf_of(node), place_of_leaf.size());
  std::ranges::stable_sort(nodes, {}, [&](NodeId node) { return place_of_leaf.at(cluster.leaf_of(node)); });
  std::vector<NodeId> ordered(nodes.size());
  assign_processes_to_nodes(
      nodes.size(),
      [&](std::uint32_t index) { return cluster.leaf_of(nodes[index]) == cluster.leaf_of(nodes[index + 1]); },
      [&](std::uint32_t index, std::uint32_t process) { ordered[process] = nodes[index]; });
  return ordered;
}

/// All that the preloaded call does: an allreduce in which the ranks agree that all can take part, a
/// broadcast among the nodes' leaders, and a broadcast inside each node.
Schedule whole_call(const Pricer& pricer, double bytes, double segment_bytes) {
  Schedule among_nodes = method.schedule({pricer.nodes(), bytes, segment_bytes});
  for (Phase& phase : among_nodes) phase.scope = Scope::leaders;
  Schedule in_nodes = method.schedule({pricer.tasks_per_node(), bytes, in_node_segment_bytes});
  for (Phase& phase : in_nodes) phase.scope = Scope::each_node;
  return allreduce::recursive_doubling({pricer.ranks(), sizeof(std::int64_t)}) + among_nodes + in_nodes;
}

class BroadcastChooser {
 public:
  /// Without a level, the libraries get no hints.
  BroadcastChooser(const Network& network, const Placement& placement, Pricer& library_pricer,
                   const Calibration& calibration, std::span<const LibraryName> libraries,
                   std::optional<Level> level)
      : preload_pricer_(network, Placement::blocks(in_schedule_order(network.cluster, placement.nodes()),
                                                   library_pricer.tasks_per_node())),
        scales_(calibration.scales(libraries.front(), method)),
        ranks_(library_pricer.ranks()),
        call_pricer_(network, placement) {
    for (const LibraryName& name : libraries) {
      const MpiLibrary& library = mpi_library(name);
      library_comparisons_.emplace_back(
          call_pricer_, calibration, library, Collective::bcast,
          hint_options(library, Collective::bcast, level.value_or(Level::exact), call_pricer_));
    }
  }

  std::vector<BroadcastChoice> choices() {
    std::vector<BroadcastChoice> all{{{preload_pricer_.nodes(), ranks_}}};
    for (std::uint64_t bytes = min_broadcast_bytes; bytes <= max_broadcast_bytes; bytes *= 2) {
      const BroadcastChoice choice = choice_from(bytes);
      if (choice.rule.segment_bytes != all.back().rule.segment_bytes) all.push_back(choice);
    }
    return all;
  }

 private:
  BroadcastChoice choice_from(std::uint64_t bytes) {
    std::uint32_t best = min_segment_bytes;
    Estimate best_seconds = seconds(bytes, best);
    for (std::uint32_t segment = 2 * best; segment <= std::min<std::uint64_t>(bytes, max_segment_bytes);
         segment *= 2) {
      if (const Estimate each = seconds(bytes, segment); each.value < best_seconds.value) {
        best = segment;
        best_seconds = each;
      }
    }
    const BroadcastChoice preload_choice{
        {preload_pricer_.nodes(), ranks_, bytes, best}, best_seconds, fastest_library_seconds(bytes)};
    const std::uint64_t last_bytes = 2 * bytes - 1;
    if (min_preload_speedup * preload_choice.predicted_seconds.value <= preload_choice.library_seconds &&
        min_preload_speedup * seconds(last_bytes, best).value <= fastest_library_seconds(last_bytes))
      return preload_choice;
    return {{preload_pricer_.nodes(), ranks_, bytes},
            {preload_choice.library_seconds},
            preload_choice.library_seconds};
  }

  Estimate seconds(std::uint64_t bytes, std::uint32_t segment_bytes) {
    const Price price =
        preload_pricer_.price(whole_call(preload_pricer_, static_cast<double>(bytes), segment_bytes));
    const double value = scales_.seconds(price);
    return {value, value * price.total().uncertainty / price.total().value};
  }

  double fastest_library_seconds(std::uint64_t bytes) {
    double least = std::numeric_limits<double>::infinity();
    for (AlgorithmComparison& alternative : library_comparisons_)
      least = std::min(least,
                       alternative.clear_winner(alternative.forecasts(bytes), alternative.forecast({}, bytes))
                           .value_or(alternative.forecast({}, bytes))
                           .seconds);
    return least;
  }

  Pricer preload_pricer_;
  Scales scales_;
  Rank ranks_;
  CallPricer call_pricer_;
  std::vector<AlgorithmComparison> library_comparisons_;
};

}  // namespace

std::vector<BroadcastChoice> choose_broadcasts(const Network& network, const Placement& placement,
                                               Pricer& pricer, const Calibration& calibration,
                                               std::span<const LibraryName> libraries, Level level) {
  return BroadcastChooser(network, placement, pricer, calibration, libraries, level).choices();
}

std::vector<BroadcastRule> broadcast_table(const Network& network, const Placement& placement, Pricer& pricer,
                                           const Calibration& calibration,
                                           std::span<const LibraryName> libraries, Level level) {
  std::vector<BroadcastRule> table;
  const auto append = [&](const std::vector<BroadcastChoice>& choices) {
    for (const BroadcastChoice& choice : choices) table.push_back(choice.rule);
  };
  // Smaller communicators are evaluated with one rank a node, which is the best case for the library's own
  // algorithms.
  const std::vector<NodeId> nodes = placement.nodes();
  for (std::size_t count = min_subset_nodes; count <= nodes.size() && count < placement.ranks(); count *= 2) {
    const Placement part = Placement::blocks(std::span(nodes).first(count), 1);
    Pricer library_pricer(network, part);
    append(BroadcastChooser(network, part, library_pricer, calibration, libraries, std::nullopt).choices());
  }
  append(choose_broadcasts(network, placement, pricer, calibration, libraries, level));
  if (std::ranges::all_of(table, [](const BroadcastRule& rule) { return rule.segment_bytes == 0; }))
    return {};
  return table;
}

}  // namespace sadvise
