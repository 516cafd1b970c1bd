#include <numeric>
#include <set>

#include "advisor/decide/nodes/node_choice.hpp"
#include "advisor/decide/slurm_model/best_fit.hpp"
#include "advisor/formats/measurements/traffic_file.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "advisor/mpi/libraries.hpp"
#include "advisor/protocol/advice.hpp"
#include "advisor/protocol/limits.hpp"
#include "advisor/queries/context.hpp"

namespace sadvise::queries {
namespace {

protocol::PlacementRow row_of(const Cluster& cluster, const PricedPlacement& priced) {
  protocol::PlacementRow row{cluster.names_of(priced.placement.node_of_rank), priced.seconds.value,
                             priced.seconds.uncertainty};
  std::set<SwitchId> leaves;
  for (const NodeId id : priced.placement.nodes()) {
    leaves.insert(cluster.leaf_of(id));
    if (cluster.nodes()[id].verdict == Verdict::suspect) row.suspects.push_back(cluster.nodes()[id].name);
  }
  row.leaves = leaves.size();
  return row;
}

/// None if Slurm's topology cannot place the job, as when it lacks the candidates.
std::vector<NodeId> slurms_best_fit(const Cluster& slurms, const Cluster& cluster, const NodeQuery& query) {
  std::vector<FreeNode> free;
  for (const NodeId candidate : std::set(query.candidates.begin(), query.candidates.end())) {
    if (const auto id = slurms.find_node(cluster.nodes()[candidate].name)) free.push_back({*id});
  }
  return cluster.ids_of(slurms.names_of(best_fit(slurms, free, query.nodes)));
}

}  // namespace

protocol::Placed place(const protocol::Place& request, const Context& context) {
  check_even_shape(request.nodes, request.tasks_per_node);
  check_size(request.bytes);
  const auto model = context.models.model();
  const Network& network = model->require_network();

  NodeQuery query{
      .nodes = request.nodes,
      .tasks_per_node = request.tasks_per_node,
      .candidates = network.cluster.ids_of(expand_hostlist(request.among)),
      .traffic = PatternTraffic{request.pattern, request.bytes, first_mpi_library(context.config.mpi)},
      .reorder = request.level};
  if (request.among.empty()) {
    query.candidates.resize(network.cluster.nodes().size());
    std::iota(query.candidates.begin(), query.candidates.end(), 0);
    std::erase_if(query.candidates,
                  [&](NodeId id) { return is_named_by_guid(network.cluster.nodes()[id].name); });
  }
  if (model->slurms_cluster) query.baseline = slurms_best_fit(*model->slurms_cluster, network.cluster, query);
  if (request.traffic) query.traffic = read_traffic(*request.traffic);

  const NodeChoice choice = choose_nodes(network, query);
  return {row_of(network.cluster, choice.advised), row_of(network.cluster, choice.baseline),
          choice.clear_gain};
}

Routes place_routes() { return {route(Access::anyone, place)}; }

}  // namespace sadvise::queries
