#include "advisor/protocol/experiments.hpp"

#include "advisor/decide/load_layout.hpp"
#include "advisor/decide/replay.hpp"
#include "advisor/protocol/network.hpp"
#include "advisor/service/handlers.hpp"

namespace sadvise::service {
namespace {

protocol::ReplayRow row_of(const ReplayFigures& figures) {
  return {figures.jobs,
          figures.started_at_once,
          figures.steered,
          figures.communication_seconds,
          figures.exposed_jobs,
          figures.exposed_node_time,
          figures.mean_wait_seconds,
          figures.node_hours,
          figures.utilisation,
          figures.useful_utilisation};
}

}  // namespace

template <>
protocol::Replayed handle(const protocol::RunReplay& request, const Context& context) {
  const auto model = context.knowledge.learned_model();
  if (model->history().log().runs().empty()) {
    throw Error("there is no job to replay; give some with `sadvise import jobs FILE`", Fault::not_found);
  }
  const Replay replay =
      replay_history(model->history(), model->measured.get(),
                     {{.placement = true, .suspect_tier = request.suspect_tier}, request.load});
  return {
      .best_fit = row_of(replay.best_fit), .advised = row_of(replay.advised), .left_out = replay.left_out};
}

template <>
protocol::ProbePlan handle(const protocol::PlanProbe& request, const Context& context);

template <>
protocol::LoadPlan handle(const protocol::PlanLoad& request, const Context& context) {
  const std::vector<std::string> names =
      handle(protocol::PlanProbe{request.nodelist, request.partition}, context).nodes;
  const auto model = context.knowledge.model();
  const Cluster& cluster = model->require_network().cluster;
  std::vector<NodeId> candidates = cluster.ids_of(names);
  if (request.nodelist.empty()) {
    std::erase_if(candidates, [&](NodeId id) { return cluster.nodes()[id].verdict == Verdict::suspect; });
  }
  const LoadLayout layout = lay_out_load(cluster, candidates, request.nodes);
  return {cluster.names_of(layout.program), cluster.names_of(layout.load)};
}

}  // namespace sadvise::service
