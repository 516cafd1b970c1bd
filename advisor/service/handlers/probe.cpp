#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <set>

#include "advisor/formats/hostlist.hpp"
#include "advisor/protocol/network.hpp"
#include "advisor/service/handlers.hpp"
#include "advisor/service/live/live.hpp"

namespace sadvise::service {
namespace {

std::vector<std::string> idle_nodes(const Cluster& cluster, std::string partition, const Context& context) {
  const auto view = context.live == nullptr ? nullptr : context.live->monitor.fresh(std::chrono::seconds(5));
  if (!view) throw Error("cannot tell which nodes are idle without a daemon that reaches Slurm; give --nodelist");
  for (const SlurmPartition& each : view->snapshot.partitions) {
    if (partition.empty() && each.is_default) partition = each.name;
  }
  std::vector<std::string> names;
  for (const SlurmNode& node : view->snapshot.nodes) {
    const bool is_free = node.occupancy == Occupancy::idle || node.occupancy == Occupancy::completing;
    if (is_free && std::ranges::count(node.partitions, partition) > 0 && cluster.find_node(node.name)) names.push_back(node.name);
  }
  if (names.size() < 2) {
    throw Error(fmt::format("cannot probe partition '{}': fewer than two of its nodes are idle; --nodelist waits for busy ones", partition));
  }
  return names;
}

void check(const Observation& observation) {
  const std::vector<std::string>& nodes = observation.experiment.nodes;
  const ExperimentKind kind = observation.experiment.kind;
  const bool fits = kind == ExperimentKind::crossing ? !nodes.empty() && nodes.size() % 2 == 0
                                                     : nodes.size() == (kind == ExperimentKind::round_trip ? 2 : 3);
  if (!fits || std::set(nodes.begin(), nodes.end()).size() != nodes.size() || observation.seconds.value < 0) {
    throw Error(fmt::format("cannot store the probe: a {} on {} makes no sense", name_of(kind), compress_hostlist(nodes)));
  }
}

}  // namespace

template <>
protocol::ProbePlan handle(const protocol::PlanProbe& request, const Context& context) {
  const auto model = context.knowledge.model();
  const Network& network = model->require_network();
  const std::vector<NodeId> asked = network.cluster.ids_of(
      request.nodelist.empty() ? idle_nodes(network.cluster, request.partition, context) : expand_hostlist(request.nodelist));
  const std::set distinct(asked.begin(), asked.end());
  const std::vector<NodeId> nodes(distinct.begin(), distinct.end());
  return {network.cluster.names_of(nodes), plan_probe(network, nodes)};
}

template <>
protocol::Done handle(const protocol::StoreProbe& request, const Context& context) {
  const auto before = context.knowledge.model();
  std::set<NodeId> probed;
  for (const Observation& observation : request.observations) {
    check(observation);
    for (const NodeId node : before->require_network().cluster.ids_of(observation.experiment.nodes)) probed.insert(node);
  }
  db::add_survey(context.database, {Source::probed, std::time(nullptr), request.observations});
  context.knowledge.refit();

  const auto after = context.knowledge.model();
  std::vector<std::string> suspects;
  for (const Node& node : after->require_network().cluster.nodes()) {
    if (node.verdict == Verdict::suspect) suspects.push_back(node.name);
  }
  return {fmt::format("Probed {} nodes. Suspect: {}.", probed.size(), suspects.empty() ? "none" : compress_hostlist(suspects))};
}

}  // namespace sadvise::service
