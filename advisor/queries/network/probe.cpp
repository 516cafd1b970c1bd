#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <set>

#include "advisor/decide/algorithms/timing_plan.hpp"
#include "advisor/decide/nodes/load_layout.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "advisor/learn/retest_pool.hpp"
#include "advisor/mpi/libraries.hpp"
#include "advisor/mpi/preload_algorithms.hpp"
#include "advisor/protocol/limits.hpp"
#include "advisor/protocol/network.hpp"
#include "advisor/protocol/timings.hpp"
#include "advisor/queries/handlers.hpp"
#include "advisor/queries/network/measurements.hpp"
#include "models/core/plural.hpp"

namespace sadvise::queries {
namespace {

/// Each once, in the order of Slurm's table, which is that of the job's ranks.
std::vector<NodeId> nodes_to_probe(const Cluster& cluster, const std::string& nodelist,
                                   const IdleNodes& idle) {
  if (nodelist.empty() && idle.empty())
    throw Error("cannot tell which nodes are idle without a daemon that reaches Slurm; give --nodelist");
  const std::vector<NodeId> asked = cluster.ids_of(nodelist.empty() ? idle : expand_hostlist(nodelist));
  const std::set distinct(asked.begin(), asked.end());
  return {distinct.begin(), distinct.end()};
}

/// The unconfirmed parts that the probe has crossed.
std::vector<Part> doubted_in(const Model& model, const std::vector<Observation>& observations) {
  const Network& network = *model.measured;
  std::vector<Part> parts = parts_named_by(network.cluster, model.unconfirmed_findings);
  if (parts.empty()) return parts;
  std::vector<LinkShare> crossed;
  for (const Observation& each : observations) {
    const auto route = route_of(network, each.experiment.kind, network.cluster.ids_of(each.experiment.nodes));
    if (route) crossed.insert(crossed.end(), route->begin(), route->end());
  }
  std::erase_if(parts, [&](const Part& part) { return !crosses(network.cluster, crossed, part); });
  return parts;
}

/// It stays within the nodes of the first probe. If too few of those are sound, all are probed again.
protocol::ProbePlan plan_confirmation(const Model& model, const std::vector<Part>& doubted,
                                      const std::vector<NodeId>& nodes,
                                      const std::vector<Observation>& observations) {
  const Network& network = *model.measured;
  RetestPool pool = pool_of_sound_nodes(model, nodes);
  for (const Observation& each : observations) {
    const std::vector<NodeId> pair = network.cluster.ids_of(each.experiment.nodes);
    if (pair.size() == 2) pool.earlier_pairs.insert(pair_of(pair[0], pair[1]));
  }
  RetestPlan plan = plan_retest(network, doubted, std::move(pool));
  if (!plan.left_out.empty()) plan = {nodes, plan_probe(network, nodes)};
  std::ranges::sort(plan.nodes);
  return {network.cluster.names_of(plan.nodes), std::move(plan.rounds)};
}

/// Without the daemon, no node is known to be idle.
template <class Request, auto plan_on>
typename Request::Reply plan_on_named_nodes(const Request& request, const Context& context) {
  return plan_on({}, request, context);
}

}  // namespace

protocol::ProbePlan plan_probe_on(const IdleNodes& idle, const protocol::PlanProbe& request,
                                  const Context& context) {
  const auto model = context.models.model();
  const Network& network = model->require_network();
  const std::vector<NodeId> nodes = nodes_to_probe(network.cluster, request.nodelist, idle);
  return {network.cluster.names_of(nodes), plan_probe(network, nodes)};
}

protocol::ProbeResult store_probe(const protocol::StoreProbe& request, const Context& context) {
  check_probed(request.observations, context.models.model()->require_network().cluster);
  db::add_survey(context.database,
                 {Source::probed, std::time(nullptr), request.observations, request.needs_confirmation});
  context.models.refit();

  const auto model = context.models.model();
  const Cluster& cluster = model->require_network().cluster;
  std::set<NodeId> probed;
  for (const NodeId node : cluster.ids_of(request.first_nodes)) probed.insert(node);
  for (const Observation& observation : request.observations) {
    for (const NodeId node : cluster.ids_of(observation.experiment.nodes)) probed.insert(node);
  }
  const std::string suspects = describe_suspects(*model);
  protocol::ProbeResult result{fmt::format("Probed {}. {}", quantity(probed.size(), "node"),
                                           suspects.empty() ? "Suspect: none." : suspects)};
  const std::vector<Part> doubted = doubted_in(*model, request.observations);
  if (doubted.empty()) return result;
  for (const Part& part : doubted) result.unconfirmed.push_back(part.name);
  result.summary += fmt::format(" Read slow, but not confirmed: {}. Another probe will tell.",
                                compress_hostlist(result.unconfirmed));
  result.confirmation =
      plan_confirmation(*model, doubted, {probed.begin(), probed.end()}, request.observations);
  return result;
}

protocol::TimingSet plan_timings_on(const IdleNodes& idle, const protocol::PlanTimings& request,
                                    const Context& context) {
  constexpr std::size_t usual_nodes = 32;
  const auto model = context.models.model();
  const Cluster& cluster = model->require_network().cluster;
  std::vector<NodeId> nodes = nodes_to_probe(cluster, request.nodelist, idle);
  if (request.nodelist.empty()) {
    std::erase_if(nodes, [&](NodeId id) { return cluster.nodes()[id].verdict == Verdict::suspect; });
    nodes.resize(std::min(nodes.size(), usual_nodes));
  }
  if (nodes.size() < 2) throw Error("cannot time collectives: it takes at least two nodes");
  check_even_shape(nodes.size(), request.tasks_per_node);

  const LibraryName library = library_for(request.library, context.config);
  const TimingBudget budget{.seconds = static_cast<double>(request.budget_seconds)};
  return {library, cluster.names_of(nodes),
          plan_timings(*model->network, Placement::blocks(nodes, request.tasks_per_node), model->calibration,
                       library, budget)};
}

protocol::LoadPlan plan_load_on(const IdleNodes& idle, const protocol::PlanLoad& request,
                                const Context& context) {
  const std::vector<std::string> names =
      plan_probe_on(idle, {request.nodelist, request.partition}, context).nodes;
  const auto model = context.models.model();
  const Cluster& cluster = model->require_network().cluster;
  std::vector<NodeId> candidates = cluster.ids_of(names);
  if (request.nodelist.empty()) {
    std::erase_if(candidates, [&](NodeId id) { return cluster.nodes()[id].verdict == Verdict::suspect; });
  }
  const LoadLayout layout = lay_out_load(cluster, candidates, request.nodes);
  return {cluster.names_of(layout.program), cluster.names_of(layout.load)};
}

protocol::Done store_timings(const protocol::StoreTimings& request, const Context& context) {
  std::vector<Timing> timings = request.measured.timings;
  for (Timing& timing : timings) {
    const MpiLibrary& library = mpi_library(timing.library);
    if (timing.algorithm != default_algorithm)
      parse_any_algorithm(library, timing.collective, timing.algorithm);
    timing.uncertainty_seconds = std::max(0.0, timing.uncertainty_seconds);
    if (timing.seconds <= 0) throw Error("cannot store the timings: one of them is not above 0");
    check_even_shape(timing.nodes, timing.tasks_per_node);
    timing.node_names = request.measured.nodes;
  }
  db::add_timings(context.database, timings, std::time(nullptr));
  context.models.refit();
  return {fmt::format("Timed {} of {}.", quantity(timings.size(), "case"), request.measured.library)};
}

Routes probe_routes() {
  return {route(Access::admin, plan_on_named_nodes<protocol::PlanProbe, plan_probe_on>),
          route(Access::admin, plan_on_named_nodes<protocol::PlanTimings, plan_timings_on>),
          route(Access::anyone, plan_on_named_nodes<protocol::PlanLoad, plan_load_on>),
          route(Access::admin, store_probe), route(Access::admin, store_timings)};
}

}  // namespace sadvise::queries
