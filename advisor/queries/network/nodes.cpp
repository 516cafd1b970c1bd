#include "advisor/learn/node_names.hpp"
#include "advisor/queries/handlers.hpp"
#include "advisor/queries/network/node_rows.hpp"

namespace sadvise::queries {

protocol::NodeList list_nodes(const protocol::ListNodes& request, const Context& context) {
  const auto model = context.models.model();
  return {node_rows(*model,
                    request.nodelist.empty() ? known_nodes(*model) : known_names(*model, request.nodelist))};
}

protocol::NodeDetail get_node(const protocol::GetNode& request, const Context& context) {
  const auto model = context.models.learned_model();
  const std::string name = known_name(*model, request.name);
  protocol::NodeDetail detail{node_rows(*model, {name}).front()};
  if (const Health* health = model->history().find_node(name)) detail.history = *health;
  if (const auto id = model->network ? model->network->cluster.find_node(name) : std::nullopt) {
    const Node& measured = model->measured->cluster.nodes()[*id];
    detail.avoided = model->network->cluster.nodes()[*id].verdict == Verdict::suspect;
    detail.probe_verdict = measured.verdict;
    if (measured.slowdown) detail.probe_slowdown = measured.slowdown->value;
  }
  const Resets& resets = model->history_model->options.resets;
  if (resets.contains(name)) detail.reset_at = resets.at(name);
  return detail;
}

Routes nodes_routes() { return {route(Access::anyone, list_nodes), route(Access::anyone, get_node)}; }

}  // namespace sadvise::queries
