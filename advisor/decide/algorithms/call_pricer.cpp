#include "advisor/decide/algorithms/call_pricer.hpp"

#include <algorithm>
#include <map>

#include "models/schedules/algorithms.hpp"
#include "models/schedules/round_optimal.hpp"
#include "models/schedules/timing.hpp"

namespace sadvise {
namespace {

/// The nodes in the order of their process numbers in the round-optimal broadcast from rank 0.
std::vector<NodeId> arranged_by_switch(const Cluster& cluster, std::vector<NodeId> nodes) {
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

Price sum_of(const Price& one, const Price& other) {
  return {{one.startup.value + other.startup.value, one.startup.uncertainty + other.startup.uncertainty},
          {one.transfer.value + other.transfer.value, one.transfer.uncertainty + other.transfer.uncertainty}};
}

}  // namespace

CallPricer::CallPricer(const Network& network, const Placement& placement, Rank max_flat_ranks,
                       BackgroundLoad background)
    : network_(network),
      background_(background),
      nodes_(placement.nodes()),
      pricer_(network, placement, background),
      prices_all_ranks_(placement.ranks() <= max_flat_ranks) {}

ModelledCall CallPricer::model(const MpiLibrary& library, Collective collective,
                               const AlgorithmOption& option, std::uint64_t bytes, double element_bytes) {
  const Call call{ranks(), static_cast<double>(bytes), static_cast<double>(option.segment_bytes),
                  element_bytes};
  ModelledCall modelled{{.segment_bytes = option.segment_bytes,
                         .is_default = option.is_default(),
                         .is_preloaded = option.preloaded != nullptr}};
  CallFeatures& features = modelled.features;
  features.locate(call.bytes, nodes(), tasks_per_node());
  if (option.preloaded != nullptr) {
    const Algorithm* const namesake = option.preloaded->namesake_in(library);
    features.algorithm = namesake != nullptr ? namesake : option.algorithm;
    features.is_layered = option.preloaded->by_node && ranks() > nodes();
    modelled.price = price_of(*option.preloaded, call);
    return modelled;
  }

  Run run = library.run_of(collective, option.algorithm, call, nodes());
  features.is_layered =
      std::ranges::any_of(run.schedule, [](const Phase& phase) { return phase.scope == Scope::leaders; });
  if (!features.is_layered && !prices_all_ranks_) {
    run = library.run_of(collective, option.algorithm, {nodes(), call.bytes}, nodes());
    run.schedule = in_layers(collective, run.schedule, call, nodes());
  }
  features.algorithm = run.algorithm;
  modelled.price = pricer_.price(run.schedule);
  return modelled;
}

Price CallPricer::price_of(const PreloadAlgorithm& algorithm, Call call) {
  // The preload has no fallbacks for few elements.
  call.element_bytes = 1.0 / max_collective_ranks;
  Schedule schedule;
  if (call.bytes >= min_voted_bytes) {
    const Call vote{ranks(), 2 * sizeof(std::int64_t)};
    schedule =
        in_layers(Collective::allreduce, allreduce::recursive_doubling({nodes(), vote.bytes}), vote, nodes());
  }
  if (!algorithm.by_node) return pricer_.price(schedule + algorithm.schedule(call));

  Call among_leaders = call;
  among_leaders.ranks = nodes();
  const Schedule crossing = algorithm.schedule(among_leaders);
  if (algorithm.collective != Collective::bcast)
    return pricer_.price(schedule + in_layers(algorithm.collective, crossing, call, nodes()));

  schedule = schedule + within(Scope::each_node,
                               bcast::round_optimal({tasks_per_node(), call.bytes, in_node_segment_bytes}));
  if (algorithm.method != Method::round_optimal)
    return pricer_.price(schedule + within(Scope::leaders, crossing));
  if (!by_switch_)
    by_switch_.emplace(network_, Placement{arranged_by_switch(network_.cluster, nodes_)}, background_);
  return sum_of(pricer_.price(schedule), by_switch_->price(crossing));
}

}  // namespace sadvise
