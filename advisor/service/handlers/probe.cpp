#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <set>

#include "advisor/decide/timing_plan.hpp"
#include "advisor/formats/hostlist.hpp"
#include "advisor/protocol/network.hpp"
#include "advisor/protocol/timings.hpp"
#include "advisor/service/handlers.hpp"
#include "advisor/service/limits.hpp"
#include "advisor/service/live/live.hpp"
#include "advisor/service/treatment.hpp"
#include "models/schedules/catalogue.hpp"

namespace sadvise::service {
namespace {

std::vector<std::string> idle_nodes(const Cluster& cluster, std::string partition, const Context& context) {
  const auto view = context.live == nullptr ? nullptr : context.live->monitor.fresh(std::chrono::seconds(5));
  if (!view)
    throw Error("cannot tell which nodes are idle without a daemon that reaches Slurm; give --nodelist");
  for (const SlurmPartition& each : view->snapshot.partitions) {
    if (partition.empty() && each.is_default) partition = each.name;
  }
  std::vector<std::string> names;
  for (const SlurmNode& node : view->snapshot.nodes) {
    const bool is_free = node.occupancy == Occupancy::idle || node.occupancy == Occupancy::completing;
    if (is_free && std::ranges::count(node.partitions, partition) > 0 && cluster.find_node(node.name))
      names.push_back(node.name);
  }
  if (names.size() < 2) {
    throw Error(fmt::format(
        "cannot probe partition '{}': fewer than two of its nodes are idle; --nodelist waits for busy ones",
        partition));
  }
  return names;
}

/// Each once, in the order of Slurm's table, which is that of the job's ranks.
std::vector<NodeId> nodes_to_probe(const Cluster& cluster, const std::string& nodelist,
                                   const std::string& partition, const Context& context) {
  const std::vector<NodeId> asked =
      cluster.ids_of(nodelist.empty() ? idle_nodes(cluster, partition, context) : expand_hostlist(nodelist));
  const std::set distinct(asked.begin(), asked.end());
  return {distinct.begin(), distinct.end()};
}

void check(const Observation& observation) {
  const std::vector<std::string>& nodes = observation.experiment.nodes;
  const ExperimentKind kind = observation.experiment.kind;
  const bool fits = kind == ExperimentKind::crossing
                        ? !nodes.empty() && nodes.size() % 2 == 0
                        : nodes.size() == (kind == ExperimentKind::round_trip ? 2 : 3);
  if (!fits || std::set(nodes.begin(), nodes.end()).size() != nodes.size() || observation.seconds.value < 0) {
    throw Error(fmt::format("cannot store the probe: a {} on {} makes no sense", name_of(kind),
                            compress_hostlist(nodes)));
  }
}

}  // namespace

template <>
protocol::ProbePlan handle(const protocol::PlanProbe& request, const Context& context) {
  const auto model = context.knowledge.model();
  const Network& network = model->require_network();
  const std::vector<NodeId> nodes =
      nodes_to_probe(network.cluster, request.nodelist, request.partition, context);
  return {network.cluster.names_of(nodes), plan_probe(network, nodes)};
}

template <>
protocol::Done handle(const protocol::StoreProbe& request, const Context& context) {
  const auto before = context.knowledge.model();
  const Cluster& cluster = before->require_network().cluster;
  std::set<NodeId> probed;
  for (const Observation& observation : request.observations) {
    check(observation);
    for (const NodeId node : cluster.ids_of(observation.experiment.nodes)) probed.insert(node);
  }
  db::add_survey(context.database, {Source::probed, std::time(nullptr), request.observations});
  context.knowledge.refit();

  const auto after = context.knowledge.model();
  std::vector<std::string> suspects;
  for (const Node& node : after->measured->cluster.nodes()) {
    if (node.verdict == Verdict::suspect) suspects.push_back(node.name);
  }
  return {fmt::format("Probed {} nodes. Suspect: {}.", probed.size(),
                      suspects.empty() ? "none" : compress_hostlist(suspects))};
}

template <>
protocol::TimingSet handle(const protocol::PlanTimings& request, const Context& context) {
  constexpr std::size_t usual_nodes = 32;
  const auto model = context.knowledge.model();
  const Cluster& cluster = model->require_network().cluster;
  std::vector<NodeId> nodes = nodes_to_probe(cluster, request.nodelist, request.partition, context);
  if (request.nodelist.empty()) {
    std::erase_if(nodes, [&](NodeId id) { return cluster.nodes()[id].verdict == Verdict::suspect; });
    nodes.resize(std::min(nodes.size(), usual_nodes));
  }
  if (nodes.size() < 2) throw Error("cannot time collectives: it takes at least two nodes");
  check_even_shape(nodes.size(), request.tasks_per_node);

  const Library library = library_for(request.library, context.config);
  // Each algorithm is a step of its own, and a step takes about this long to start.
  const TimingBudget budget{.seconds = static_cast<double>(request.budget_seconds),
                            .seconds_per_algorithm = 0.7};
  return {library, cluster.names_of(nodes),
          plan_timings(*model->network, Placement::blocks(nodes, request.tasks_per_node), model->calibration,
                       library, budget)};
}

template <>
protocol::Done handle(const protocol::StoreTimings& request, const Context& context) {
  std::vector<Timing> timings = request.measured.timings;
  for (Timing& timing : timings) {
    if (timing.algorithm != default_algorithm)
      parse_algorithm(timing.library, timing.collective, timing.algorithm);
    if (timing.seconds <= 0) throw Error("cannot store the timings: one of them is not above 0");
    check_even_shape(timing.nodes, timing.tasks_per_node);
    timing.node_names = request.measured.nodes;
  }
  db::add_timings(context.database, timings, std::time(nullptr));
  context.knowledge.refit();
  return {fmt::format("Timed {} cases of {}.", timings.size(), name_of(request.measured.library))};
}

}  // namespace sadvise::service
