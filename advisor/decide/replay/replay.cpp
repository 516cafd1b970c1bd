#include "advisor/decide/replay/replay.hpp"

#include <algorithm>

#include "advisor/decide/replay/replay_queue.hpp"
#include "models/core/progress.hpp"

namespace sadvise {
namespace {

/// Ascending. Nothing unless the network has them all, and joins them.
std::optional<std::vector<NodeId>> ids_of(const RunLog& log, const LoggedRun& run, const Network& network) {
  std::vector<NodeId> ids;
  Route route;
  for (const std::uint32_t node : log.nodes_of(run)) {
    const auto id = network.cluster.find_node(log.node_names()[node]);
    if (!id || (!ids.empty() && !network.append_route(ids.front(), *id, route))) return std::nullopt;
    ids.push_back(*id);
  }
  if (ids.empty()) return std::nullopt;
  std::ranges::sort(ids);
  return ids;
}

double sigma_of(const History& history, const LoggedRun& run) {
  const Workload* workload = history.find_workload(history.log().workloads()[run.workload]);
  const auto sigma = workload != nullptr ? workload->sensitivity.sigma : std::nullopt;
  return sigma && sigma->low > 0 ? std::min(1.0, sigma->value) : 0;
}

/// One-node runs that shared their node are merged into one job. The replay gives each job whole nodes, and
/// would otherwise overstate the load many times over.
void add_jobs(const History& history, ReplayInput& input) {
  struct SingleNodeJob {
    std::size_t job = 0;
    double until = -HUGE_VAL;
  };
  std::vector<SingleNodeJob> occupants(input.slowdowns.size());
  for (RunIndex index = 0; index < history.log().runs().size(); ++index) {
    ProgressObserver::report(index, history.log().runs().size());
    const LoggedRun& run = history.log().runs()[index];
    if (!history.log().extent().is_complete_at(run.started_at)) continue;
    const auto nodes = ids_of(history.log(), run, input.network);
    if (!nodes) {
      ++input.left_out;
      continue;
    }
    for (const NodeId id : *nodes) {
      auto& partitions = input.partitions_of_node[id];
      const auto place = std::ranges::lower_bound(partitions, run.partition);
      if (place == partitions.end() || *place != run.partition) partitions.insert(place, run.partition);
    }

    const double end = run.started_at + run.elapsed_seconds;
    if (SingleNodeJob& occupant = occupants[nodes->front()];
        run.node_count == 1 && run.started_at + 1 < occupant.until) {
      const double longer = std::max(0.0, end - occupant.until);
      input.jobs[occupant.job].seconds += longer;
      input.jobs[occupant.job].limit += longer;
      input.recorded_node_seconds += longer;
      occupant.until += longer;
      continue;
    }
    if (run.node_count == 1) occupants[nodes->front()] = {input.jobs.size(), end};
    input.recorded_node_seconds += run.node_count * run.elapsed_seconds;
    const double limit =
        run.time_limit_seconds > 0 ? run.time_limit_seconds : assumed_limit_factor * run.elapsed_seconds;
    const double sigma = sigma_of(history, run);
    input.jobs.push_back(
        {.submitted = run.started_at - double{run.wait_seconds},
         .seconds = run.elapsed_seconds / std::exp(history.breakdowns()[index].hardware_effect),
         .limit = std::max(limit, run.elapsed_seconds),
         .nodes = run.node_count,
         .partition = run.partition,
         .recorded_cost_seconds = sigma > 0 ? communication_cost(input.network, *nodes) : 0,
         .sigma = sigma});
  }
  std::ranges::stable_sort(input.jobs, {}, &ReplayJob::submitted);
}

}  // namespace

Replay replay_history(const History& history, const Network* network, const ReplayOptions& options) {
  if (history.log().runs().empty()) return {};
  ReplayInput input{
      .network = network != nullptr ? *network : Network::from_topology(flat_topology(history.log())),
      .partitions = history.log().partitions().size()};
  mark_slow_nodes(history, input.network.cluster);
  for (const Node& node : input.network.cluster.nodes()) {
    const Health* health = history.find_node(node.name);
    input.slowdowns.push_back(health != nullptr ? health->expected.value : 1);
  }
  input.partitions_of_node.resize(input.slowdowns.size());
  in_stage(0, 0.05, [&] { add_jobs(history, input); });
  if (options.load) set_load(input, *options.load);
  return {in_stage(0.05, 0.3, [&] { return run_queue(input, {}); }),
          in_stage(0.3, 1, [&] { return run_queue(input, options.policy); }), input.left_out};
}

}  // namespace sadvise
