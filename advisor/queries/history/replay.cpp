#include "advisor/decide/replay/replay.hpp"

#include "advisor/protocol/experiments.hpp"
#include "advisor/queries/context.hpp"
#include "models/core/progress.hpp"

namespace sadvise::queries {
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

protocol::Replayed run_replay(const protocol::RunReplay& request, const Context& context) {
  const auto model = in_stage(0, 0.05, [&] { return context.models.learned_model(); });
  if (model->history().log().runs().empty()) {
    throw Error("there is no job to replay; give some with `sadvise import jobs FILE`", Fault::not_found);
  }
  const ReplayPolicy policy{
      .placement = true, .suspect_tier = request.suspect_tier, .selector = request.selector};
  const Replay replay = in_stage(0.05, 1, [&] {
    return replay_history(model->history(), model->measured.get(), {policy, request.load});
  });
  return {
      .best_fit = row_of(replay.best_fit), .advised = row_of(replay.advised), .left_out = replay.left_out};
}

Routes replay_routes() { return {route(Access::reader, run_replay)}; }

}  // namespace sadvise::queries
