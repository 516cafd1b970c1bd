#include <algorithm>

#include "advisor/protocol/jobs.hpp"
#include "advisor/queries/faults/fault_rows.hpp"
#include "advisor/queries/handlers.hpp"
#include "advisor/queries/network/node_rows.hpp"
#include "db/job_queries.hpp"
#include "db/maintenance_queries.hpp"

namespace sadvise::queries {

protocol::Status get_status(const protocol::GetStatus&, const Context& context) {
  protocol::Status status{.version = SADVISE_VERSION,
                          .mode = context.config.policy.mode,
                          .jobs = db::count_jobs(context.database)};
  for (const auto& [name, policy] : context.config.partitions) status.partitions[name] = policy.mode;
  const auto model = context.models.model();
  const std::vector<protocol::NodeRow> nodes = node_rows(*model, known_nodes(*model));
  status.nodes = nodes.size();
  status.measured_nodes =
      std::ranges::count_if(nodes, [](const auto& node) { return node.slowdown.has_value(); });
  status.suspect_nodes = std::ranges::count(nodes, Verdict::suspect, &protocol::NodeRow::verdict);
  status.faults = lasting_faults(*model);
  if (model->network) status.topology = name_of(model->origin);
  for (const auto& [kind, count] : db::load_losses(context.database)) status.lost += count;
  return status;
}

Routes status_routes() { return {route(Access::anyone, get_status)}; }

}  // namespace sadvise::queries
