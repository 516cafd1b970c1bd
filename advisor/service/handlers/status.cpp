#include <algorithm>

#include "advisor/protocol/jobs.hpp"
#include "advisor/service/handlers.hpp"
#include "advisor/service/live/live.hpp"
#include "advisor/service/node_rows.hpp"
#include "db/upkeep_queries.hpp"

namespace sadvise::service {

template <>
protocol::Status handle(const protocol::GetStatus&, const Context& context) {
  protocol::Status status{.version = SADVISE_VERSION,
                          .mode = context.config.policy.mode,
                          .jobs = db::count_jobs(context.database)};
  for (const auto& [name, policy] : context.config.partitions) status.partitions[name] = policy.mode;
  const auto model = context.knowledge.model();
  const std::vector<protocol::NodeRow> nodes = node_rows(*model, known_nodes(*model));
  status.nodes = nodes.size();
  status.measured_nodes =
      std::ranges::count_if(nodes, [](const auto& node) { return node.slowdown.has_value(); });
  status.suspect_nodes = std::ranges::count(nodes, Verdict::suspect, &protocol::NodeRow::verdict);
  if (model->network) status.topology = name_of(model->origin);
  for (const auto& [kind, count] : db::load_losses(context.database)) status.lost += count;
  if (context.live != nullptr) {
    status.paused = context.live->pause.order();
    status.database_problem = context.live->books().problem;
    status.hints_problem = context.live->hints_problem();
    status.slurm_reachable = context.live->monitor.latest() != nullptr;
    status.can_set_weights = context.live->weights.can_be_set();
    status.requests_from_jobs = context.live->metrics.counts().answers;
  }
  return status;
}

}  // namespace sadvise::service
